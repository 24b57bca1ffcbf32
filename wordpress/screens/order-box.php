<?php
/** The box on the order's screen, and the choices that are made in it. */

namespace WooSidecar\Screens;

use WC_Order;

defined( 'ABSPATH' ) || exit;

final class OrderBox {
	public const ACTION        = 'woo_sidecar_box';
	private const LONGEST_NOTE = 500;

	public static function add_to( \WP_Screen $screen ): void {
		$show = function ( $order ) {
			$order = $order instanceof WC_Order ? $order : wc_get_order( $order->ID );
			$url   = add_query_arg( array( 'action' => self::ACTION, 'order' => $order->get_id() ), admin_url( 'admin.php' ) );
			printf(
				'<div data-url="%s" data-nonce="%s" data-words="%s" aria-live="polite">',
				esc_url( $url ),
				esc_attr( wp_create_nonce( self::nonce_for( $order ) ) ),
				esc_attr( wp_json_encode( self::words_of_the_script() ) )
			);
			safely( fn() => self::show( $order ) )();
			echo '</div>';
		};
		on( 'add_meta_boxes', function () use ( $screen, $show ) {
			add_meta_box( 'woo-sidecar', __( 'Payment', 'woo-sidecar-guard' ), safely( $show ), $screen, 'side', 'high' );
			// It goes under the Update button. Last among the boxes, a warning would be out of sight.
			$boxes = &$GLOBALS['wp_meta_boxes'][ $screen->id ]['side']['high'];
			$boxes = wp_array_slice_assoc( $boxes, array( 'woocommerce-order-actions', 'woo-sidecar' ) ) + $boxes;
		}, 40 );
	}

	/** Answers the box's script with the box as it is now, after storing any choice that it posts. */
	public static function respond(): void {
		$order = wc_get_order( absint( $_GET['order'] ?? 0 ) );
		if ( ! $order instanceof WC_Order || ! self::may_see( $order ) ) {
			self::refuse( 403, __( 'You may not see this order.', 'woo-sidecar-guard' ) );
		}
		$field = fn( $name ) => is_string( $_POST[ $name ] ?? null ) ? wp_unslash( $_POST[ $name ] ) : '';
		if ( ! wp_verify_nonce( $field( 'nonce' ), self::nonce_for( $order ) ) ) {
			self::refuse( 403, __( 'This page has expired. Reload it.', 'woo-sidecar-guard' ) );
		}
		if ( isset( $_POST['choice'] ) && ! self::may_choose() ) {
			self::refuse( 403, __( 'You may not settle payment cases.', 'woo-sidecar-guard' ) );
		}
		$refusal = isset( $_POST['choice'] ) ? self::choose( $order, ...array_map( $field, array( 'seal', 'choice', 'note' ) ) ) : '';
		self::show( $order, $refusal ? "$refusal " . __( 'Nothing was done.', 'woo-sidecar-guard' ) : '' );
		exit;
	}

	private static function words_of_the_script(): array {
		return array(
			'unknown' => __( 'Unknown', 'woo-sidecar-guard' ),
			'moved'   => __( 'The order\'s status has changed. Reload the page to see it.', 'woo-sidecar-guard' ),
			'silent'  => __( 'WordPress did not answer, so this may be out of date.', 'woo-sidecar-guard' ),
		);
	}

	private static function refuse( int $status, string $why ): void {
		status_header( $status );
		header( 'Content-Type: text/plain; charset=utf-8' );
		exit( $why );
	}

	private static function nonce_for( WC_Order $order ): string {
		return self::ACTION . $order->get_id();
	}

	private static function may_see( WC_Order $order ): bool {
		// As WooCommerce asks for its own screen.
		return current_user_can( 'edit_shop_orders' ) && ( current_user_can( 'edit_shop_order', $order->get_id() ) || current_user_can( 'manage_woocommerce' ) );
	}

	private static function may_choose(): bool {
		return current_user_can( 'manage_woocommerce' ) && current_user_can( 'edit_others_shop_orders' );
	}

	/** Leaves the choice for the sidecar, which checks it again. Gives why not, or ''. */
	private static function choose( WC_Order $order, string $seal, string $choice, string $note ): string {
		$verdict = new Verdict( $order );
		if ( ! Contact::get()->fresh ) {
			return Contact::get()->doubt;
		}
		if ( mb_strlen( $note ) > self::LONGEST_NOTE ) {
			return sprintf( __( 'A note can have at most %d characters.', 'woo-sidecar-guard' ), self::LONGEST_NOTE );
		}
		$label = __( 'Check now', 'woo-sidecar-guard' );
		if ( '' !== $seal || 'recheck' !== $choice ) {
			$case  = array_column( $verdict->panel->cases ?? array(), null, 'seal' )[ $seal ] ?? null;
			$label = array_column( $case->buttons ?? array(), 'label', 'choice' )[ $choice ] ?? null;
			if ( ! $label || $verdict->changed ) {
				return __( 'The order or its case has changed since you opened it. Read it again.', 'woo-sidecar-guard' );
			}
		}
		$user = wp_get_current_user();
		$made = compact( 'seal', 'choice', 'label', 'note' ) + array( 'key_hash' => $verdict->key_hash, 'case_id' => $case->id ?? 0, 'user' => $user->user_login );
		return Tables::add_choice( $order->get_id(), $made ) ? '' : __( 'An earlier choice on this order is still on its way.', 'woo-sidecar-guard' );
	}

	private static function show( WC_Order $order, string $refusal = '' ): void {
		( new BoxHtml( $order, self::may_choose() ) )->draw( $refusal );
	}
}
