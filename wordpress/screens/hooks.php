<?php
/**
 * Ties the screens to WordPress. Their code is read only for a page of wp-admin and for their own route, so no fault in
 * it reaches a checkout.
 */

namespace WooSidecar\Screens;

defined( 'ABSPATH' ) || exit;

/** Reads the file and runs the task. If either fails, it gives the fallback. */
function attempt( string $file, callable $task, $fallback = null ) {
	try {
		require_once __DIR__ . "/$file";
		return $task();
	} catch ( \Throwable $e ) {
		wc_get_logger()->error( "$file: {$e->getMessage()}", array( 'source' => 'woo-sidecar-guard' ) );
		return $fallback;
	}
}

add_action( 'admin_menu', fn() => attempt( 'admin.php', fn() => add_screens() ) );
// The list's preview comes through admin-ajax.php, which has no `admin_menu`.
add_filter( 'woocommerce_admin_order_preview_get_order_details', function ( $details, $order ) {
	return attempt( 'admin.php', fn() => OrdersList::with_verdict( $details, $order ), $details );
}, 10, 2 );
add_action( 'rest_api_init', fn() => register_rest_route( 'wc/v3', '/sidecar/screens', array(
	'methods'             => 'POST',
	'permission_callback' => fn() => current_user_can( 'manage_woocommerce' ),
	'callback'            => function ( $request ) {
		$failure = new \WP_Error( 'woo_sidecar_screens_failed', 'The screens failed. See the log woo-sidecar-guard.' );
		return attempt( 'exchange.php', fn() => Exchange::respond( $request ), $failure );
	},
) ) );
add_filter( 'rest_post_dispatch', function ( $response, $server, $request ) {
	if ( $response instanceof \WP_HTTP_Response && preg_match( '#^/wc/v3(/|$)#i', $request->get_route() ) ) {
		$response->header( 'Woo-Sidecar-Screens', '1' );
	}
	return $response;
}, 10, 3 );
