<?php
namespace WooSidecar\OrderGuard;

use WC_Order;
use WP_REST_Request;

defined( 'ABSPATH' ) || exit;

/** PayPal's plugin refunds or cancels the order that an event names, whichever payment the event is about. */
final class PayPal {
	public const ROUTE   = '/paypal/v1/incoming';
	public const HANDLED = array( 'success' => true );

	/** True only where the order's own payment is known, and is another. Then the order gets a note instead. */
	public static function undoes_another_payment( WP_REST_Request $request ): bool {
		$resource = (array) $request['resource'];
		$payment  = self::undone( (string) $request['event_type'], $resource );
		$order    = $payment && is_numeric( $resource['custom_id'] ?? null ) ? wc_get_order( $resource['custom_id'] ) : null;
		$stored   = $order instanceof WC_Order ? StoredOrder::read( $order->get_id() ) : null;
		if ( ! $stored || ! $stored->paid || $stored->was_completed_by( $payment ) ) {
			return false;
		}
		// An authorisation can have several captures, and the plugin writes a refund's id over the transaction id.
		$own      = (string) $order->get_transaction_id( 'edit' );
		$replaced = in_array( $own, (array) $order->get_meta( '_ppcp_refunds' ), true );
		$unknown  = '' === $own || ( $replaced && ! $order->get_meta( StoredOrder::COMPLETED_BY ) );
		if ( $unknown || $own === $payment || 'AUTHORIZE' === strtoupper( (string) $order->get_meta( '_ppcp_paypal_intent' ) ) ) {
			return false;
		}
		$order->add_order_note( sprintf( __( 'PayPal payment %s was refunded, reversed or cancelled. Another payment paid this order, so the order was left as it is.', 'woo-sidecar-guard' ), $payment ) );
		return true;
	}

	/** The id of the capture or authorisation that the event takes back, or ''. */
	private static function undone( string $type, array $resource ): string {
		$id = '';
		if ( in_array( $type, array( 'PAYMENT.CAPTURE.REFUNDED', 'PAYMENT.CAPTURE.REVERSED' ), true ) ) {
			$up = array_column( (array) ( $resource['links'] ?? array() ), 'href', 'rel' )['up'] ?? '';
			$id = is_string( $up ) && false !== strpos( $up, '/captures/' ) ? basename( $up ) : '';
		} elseif ( in_array( $type, array( 'PAYMENT.CAPTURE.DENIED', 'PAYMENT.AUTHORIZATION.VOIDED' ), true ) ) {
			$id = $resource['id'] ?? '';
		}
		return is_string( $id ) && ctype_alnum( $id ) ? $id : '';
	}
}
