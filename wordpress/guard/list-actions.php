<?php
namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

/**
 * Keeps the buttons and bulk actions of an Orders list from changing a status that the list did not show.
 *
 * The list carries the journal's newest `seq` from when it was made. An order with a later entry is left alone.
 */
final class ListActions {
	private const SHOWN = 'woo_sidecar_seen';

	private static ?int $newest_seq = null;
	/** Kept until the request ends, so that the order cannot change between the comparison and the save. */
	private static ?Lock $lock = null;

	/** Runs before the list reads its orders. */
	public static function screen_starts( \WP_Screen $screen ): void {
		if ( 'edit-shop_order' === $screen->id || 'wc-orders' === ( $GLOBALS['plugin_page'] ?? '' ) ) {
			self::$newest_seq = Entries::newest_seq();
		}
	}

	public static function add_field(): void {
		if ( null !== self::$newest_seq ) {
			printf( '<input type="hidden" name="%s" value="%d">', self::SHOWN, self::$newest_seq );
		}
	}

	/** For the buttons in a row, and in a preview, where they come in groups. */
	public static function add_to_buttons( array $buttons ): array {
		self::$newest_seq ??= Entries::newest_seq();
		array_walk_recursive( $buttons, function ( &$value, $key ) {
			if ( 'url' === $key && false !== strpos( $value, 'action=woocommerce_mark_order_status' ) ) {
				$value .= sprintf( '&amp;%s=%d', self::SHOWN, self::$newest_seq );
			}
		} );
		return $buttons;
	}

	/** Runs when WordPress has checked a nonce. */
	public static function before_button( $action, $is_valid = false ): void {
		if ( $is_valid && 'woocommerce-mark-order-status' === $action ) {
			$id         = absint( $_GET['order_id'] ?? 0 );
			self::$lock = new Lock( $id );
			if ( ! self::without_stale( array( $id ) ) ) {
				unset( $_GET['status'] ); // WooCommerce then only goes back to the list.
			}
		}
	}

	public static function before_bulk_action( $ids, $action, $type = '' ) {
		return 'order' === $type && 0 === strpos( (string) $action, 'mark_' ) ? self::without_stale( $ids ) : $ids;
	}

	private static function without_stale( array $ids ): array {
		$seen  = $_REQUEST[ self::SHOWN ] ?? null;
		$stale = is_numeric( $seen ) ? array_filter( $ids, fn( $id ) => Entries::last_seq( (int) $id ) > $seen ) : array();
		if ( $stale ) {
			$orders  = array_filter( array_map( 'wc_get_order', $stale ) );
			$numbers = implode( ', ', array_map( fn( $order ) => '#' . $order->get_order_number(), $orders ) );
			/* translators: %s is one or more order numbers. */
			StaleNotice::leave( sprintf( __( 'Left unchanged: %s. The status changed while you had the list open. Read the order notes before you change it.', 'woo-sidecar-guard' ), $numbers ) );
		}
		return array_values( array_diff( $ids, $stale ) );
	}
}
