<?php
/**
 * Plugin Name: woo-sidecar test probe
 * Description: For throw-away stores only. Swallows all mail and counts what happens to each order.
 *
 * Copy to wp-content/mu-plugins/. GET /wp-json/wc/v3/sidecar-probe/ORDER_ID with the store's REST keys answers
 * {"completions": 1, "emails": ["new_order", "customer_processing_order"], "stock_reductions": 1}.
 */

namespace WooSidecar\Probe;

defined( 'ABSPATH' ) || exit;

/** One row per effect: unlike a counter, an insert cannot be lost in a race. */
function record( $order_id, $kind, $detail = '' ) {
	global $wpdb;
	$wpdb->insert( "{$wpdb->prefix}sidecar_probe", compact( 'order_id', 'kind', 'detail' ) );
}

function recorded( $order_id, $kind ) {
	global $wpdb;
	return $wpdb->get_col(
		$wpdb->prepare( "SELECT detail FROM {$wpdb->prefix}sidecar_probe WHERE order_id = %d AND kind = %s ORDER BY id", $order_id, $kind )
	);
}

add_action( 'woocommerce_init', function () {
	global $wpdb;
	if ( ! get_option( 'sidecar_probe_table' ) ) {
		$wpdb->query(
			"CREATE TABLE IF NOT EXISTS {$wpdb->prefix}sidecar_probe (
				id SERIAL, order_id BIGINT NOT NULL, kind VARCHAR(20) NOT NULL, detail VARCHAR(100) NOT NULL, KEY (order_id))"
		);
		update_option( 'sidecar_probe_table', 1 );
	}
} );

add_filter( 'pre_wp_mail', '__return_true' );

add_action( 'woocommerce_payment_complete', fn( $order_id ) => record( $order_id, 'completion' ) );

add_filter( 'woocommerce_mail_callback_params', function ( $params, $email ) {
	if ( $email->object instanceof \WC_Order ) {
		record( $email->object->get_id(), 'email', $email->id );
	}
	return $params;
}, 10, 2 );

// Per line item, because the order-level hook also fires when no stock moved.
add_action( 'woocommerce_reduce_order_item_stock', fn( $item, $change, $order ) => record( $order->get_id(), 'stock', $item->get_id() ), 10, 3 );

add_action( 'rest_api_init', function () {
	register_rest_route( 'wc/v3', '/sidecar-probe/(?P<id>\d+)', array(
		'permission_callback' => fn() => current_user_can( 'manage_woocommerce' ),
		'callback'            => fn( $request ) => array(
			'completions'      => count( recorded( $request['id'], 'completion' ) ),
			'emails'           => recorded( $request['id'], 'email' ),
			'stock_reductions' => max( array( 0, ...array_count_values( recorded( $request['id'], 'stock' ) ) ) ),
		),
	) );
} );
