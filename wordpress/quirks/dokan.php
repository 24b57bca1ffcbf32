<?php
namespace WooSidecar\OrderGuard;

use WC_Order;

defined( 'ABSPATH' ) || exit;

/** After any REST write to an order that it has split, Dokan deletes the sub-orders and makes new ones. */
final class Dokan {
	private const HOOK = 'woocommerce_rest_insert_shop_order_object';

	public static function keeping_sub_orders( WC_Order $order, callable $write ) {
		$splitters = $order->get_meta( 'has_sub_order' ) ? self::splitters() : array();
		foreach ( $splitters as list( $callback, $priority ) ) {
			remove_action( self::HOOK, $callback, $priority );
		}
		try {
			return $write();
		} finally {
			foreach ( $splitters as $splitter ) {
				add_action( self::HOOK, ...$splitter );
			}
		}
	}

	private static function splitters(): array {
		$found = array();
		foreach ( $GLOBALS['wp_filter'][ self::HOOK ]->callbacks ?? array() as $priority => $listeners ) {
			foreach ( $listeners as list( 'function' => $callback, 'accepted_args' => $arguments ) ) {
				if ( is_array( $callback ) && $callback[0] instanceof \WeDevs\Dokan\REST\OrderController ) {
					$found[] = array( $callback, $priority, $arguments );
				}
			}
		}
		return $found;
	}
}
