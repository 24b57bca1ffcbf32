<?php
/**
 * Ties the screens to WordPress. Their code is read only for a page of wp-admin and for their own route, so no fault in
 * it reaches a checkout.
 */

namespace WooSidecar\Screens;

defined( 'ABSPATH' ) || exit;

$run = function ( string $file, ...$arguments ) {
	try {
		return ( include __DIR__ . "/$file" )( ...$arguments );
	} catch ( \Throwable $e ) {
		wc_get_logger()->error( "$file: {$e->getMessage()}", array( 'source' => 'woo-sidecar-guard' ) );
		return new \WP_Error( 'woo_sidecar_screens_failed', 'The screens failed. See the log woo-sidecar-guard.' );
	}
};

add_action( 'admin_menu', fn() => $run( 'admin.php' ) );
add_action( 'rest_api_init', fn() => register_rest_route( 'wc/v3', '/sidecar/screens', array(
	'methods'             => 'POST',
	'permission_callback' => fn() => current_user_can( 'manage_woocommerce' ),
	'callback'            => fn( $request ) => $run( 'exchange.php', $request ),
) ) );
add_filter( 'rest_post_dispatch', function ( $response, $server, $request ) {
	if ( $response instanceof \WP_HTTP_Response && preg_match( '#^/wc/v3(/|$)#i', $request->get_route() ) ) {
		$response->header( 'Woo-Sidecar-Screens', '1' );
	}
	return $response;
}, 10, 3 );
