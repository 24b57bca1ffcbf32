<?php
namespace WooSidecar\OrderGuard;

use WC_Order;

defined( 'ABSPATH' ) || exit;

/** Mollie's plugin marks an order refunded once any payment that was made for it is refunded in full, even a duplicate. */
final class Mollie {
	public const FILTER = 'mollie-payments-for-woocommerce_order_status_refunded';

	/** The order keeps its status only where it is paid, and names none of the refunded payment's ids. */
	public static function status_after_refund( $status ) {
		list( $order, $payment ) = self::being_refunded();
		if ( ! $order instanceof WC_Order || ! is_object( $payment ) || ! $order->has_status( array( 'processing', 'completed', 'on-hold' ) ) ) {
			return $status;
		}
		$stored   = StoredOrder::read( $order->get_id() );
		$own      = (string) $order->get_transaction_id( 'edit' );
		$named    = array( $own, $order->get_meta( '_mollie_payment_id' ), $order->get_meta( '_mollie_order_id' ) );
		$refunded = array_filter( array( $payment->id ?? '', $payment->orderId ?? '' ) );
		if ( ! $stored || ! $stored->paid || '' === $own || ! $refunded || array_intersect( $refunded, $named ) ) {
			return $status;
		}
		return $order->get_status();
	}

	/** The filter is given neither the order nor the payment, so they are taken from the call that applies it. */
	private static function being_refunded(): array {
		foreach ( debug_backtrace( 0, 8 ) as $call ) {
			if ( 'updateStateRefund' === $call['function'] ) {
				return ( $call['args'] ?? array() ) + array( null, null );
			}
		}
		return array( null, null );
	}
}

add_filter( Mollie::FILTER, array( Mollie::class, 'status_after_refund' ), PHP_INT_MAX );
