<?php
namespace WooSidecar\OrderGuard;

use WC_Order;

defined( 'ABSPATH' ) || exit;

/**
 * Keeps an order's edit form from undoing what happened while it was open.
 *
 * The form posts every field, touched or not. So Update on a page from before a hold would lift the hold, and on a
 * page from before a payment it would make the order unpaid and blank its transaction id.
 */
final class EditForm {
	private const SHOWN = 'woo_sidecar_shown';

	/** Kept until the request ends, so that the order cannot change between the comparison and the save. */
	private static ?Lock $lock = null;

	/** Adds to the form what it showed. WooCommerce does that for the status. */
	public static function add_fields( WC_Order $order ): void {
		$shown = self::payment_fields( $order ) + array( 'entry' => self::last_entry( $order->get_id() ) );
		foreach ( $shown as $name => $value ) {
			printf( '<input type="hidden" name="%s[%s]" value="%s">', self::SHOWN, esc_attr( $name ), esc_attr( $value ) );
		}
	}

	/** Runs when WordPress has checked a nonce, which on both storages is just before the form is saved. */
	public static function before_saving( $action, $is_valid = false ): void {
		$is_order_form = isset( $_POST['order_status'], $_POST['original_post_status'] ) && preg_match( '/^update-(?:post|order)_(\d+)$/', (string) $action, $found );
		if ( ! $is_valid || ! $is_order_form ) {
			return;
		}
		$id         = (int) $found[1];
		self::$lock = new Lock( $id );
		$stored     = StoredOrder::read( $id );
		$order      = wc_get_order( $id );
		if ( $stored && $order instanceof WC_Order ) {
			$shown = (array) wp_unslash( $_POST[ self::SHOWN ] ?? array() );
			self::keep_status_if_stale( $order, $stored, $shown['entry'] ?? '' );
			self::keep_untouched_payment_fields( $order, $shown );
		}
	}

	private static function keep_status_if_stale( WC_Order $order, StoredOrder $stored, $shown_entry ): void {
		$shown  = StoredOrder::plain_status( sanitize_key( $_POST['original_post_status'] ) );
		$chosen = StoredOrder::plain_status( sanitize_key( $_POST['order_status'] ) );
		// An order can be released and held again, for another reason. Only the journal shows that.
		$has_new_entry = '' !== $shown_entry && ! in_array( self::last_entry( $stored->id ), array( '', $shown_entry ), true );
		if ( 'auto-draft' === $shown || ( $shown === $stored->status && ! $has_new_entry ) ) {
			return;
		}
		$_POST['order_status'] = "wc-$stored->status";
		unset( $_POST['post_status'] ); // On posts storage, WordPress saves this one before WooCommerce runs.
		if ( $chosen !== $stored->status ) {
			$notice = sprintf(
				/* translators: %1$s is the order's number. The others are statuses. */
				__( 'The status of order #%1$s changed while you had it open, so it was left at "%2$s" and not set to "%3$s". Your other changes were saved. Read the order notes before you change the status.', 'woo-sidecar-guard' ),
				$order->get_order_number(),
				wc_get_order_status_name( $stored->status ),
				wc_get_order_status_name( $chosen )
			);
			StaleNotice::leave( $notice );
		}
	}

	private static function keep_untouched_payment_fields( WC_Order $order, array $shown ): void {
		foreach ( self::payment_fields( $order ) as $name => $current ) {
			if ( isset( $shown[ $name ], $_POST[ $name ] ) && wp_unslash( $_POST[ $name ] ) === $shown[ $name ] ) {
				$_POST[ $name ] = wp_slash( $current );
			}
		}
	}

	/** By their names in the form, the fields that a payment changes. */
	private static function payment_fields( WC_Order $order ): array {
		return array( '_transaction_id' => $order->get_transaction_id( 'edit' ), '_payment_method' => $order->get_payment_method( 'edit' ) );
	}

	/** The `seq` of the order's last entry, or '' if the journal cannot be read. */
	private static function last_entry( int $id ): string {
		try {
			return (string) Entries::last_seq( $id );
		} catch ( DatabaseError $e ) {
			return '';
		}
	}
}
