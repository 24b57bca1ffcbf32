<?php
/** Puts the screens on WooCommerce's order pages. Every word about money in them is the sidecar's. */

namespace WooSidecar\Screens;

defined( 'ABSPATH' ) || exit;

require_once __DIR__ . '/tables.php';
require_once __DIR__ . '/verdict.php';
require_once __DIR__ . '/list-filters.php';
require_once __DIR__ . '/orders-list.php';
require_once __DIR__ . '/box-html.php';
require_once __DIR__ . '/order-box.php';

/** If the callback fails, the page goes on without its part. */
function safely( callable $callback ): callable {
	return function ( ...$arguments ) use ( $callback ) {
		try {
			return $callback( ...$arguments );
		} catch ( \Throwable $e ) {
			wc_get_logger()->error( "screens: {$e->getMessage()}", array( 'source' => 'woo-sidecar-guard' ) );
			return $arguments[0] ?? null;
		}
	};
}

function on( string $hook, callable $callback, int $priority = 10 ): void {
	add_filter( $hook, safely( $callback ), $priority, 3 );
}

/** A link that leaves wp-admin, or '' without a web address. */
function link( string $url, string $label ): string {
	$url = esc_url( $url, array( 'https', 'http' ) );
	return $url ? sprintf( '<a href="%s" target="_blank" rel="noreferrer">%s</a>', $url, esc_html( $label ) ) : '';
}

function add_screens(): void {
	on( 'admin_action_' . OrderBox::ACTION, fn() => OrderBox::respond() );
	on( 'current_screen', function ( \WP_Screen $screen ) {
		// With HPOS the list and the order are one screen. Its name depends on the user's language and menus.
		$hpos = 'wc-orders' === ( $GLOBALS['plugin_page'] ?? '' );
		if ( 'shop_order' === $screen->id || ( $hpos && in_array( $_GET['action'] ?? '', array( 'edit', 'new' ), true ) ) ) {
			OrderBox::add_to( $screen );
		} elseif ( 'edit-shop_order' === $screen->id || $hpos ) {
			OrdersList::add_to( $screen );
			ListFilters::add_to( $screen );
		} else {
			return;
		}
		on( 'admin_enqueue_scripts', function () {
			wp_enqueue_style( 'woo-sidecar', plugins_url( 'screens.css', __FILE__ ), array(), filemtime( __DIR__ . '/screens.css' ) );
			wp_enqueue_script( 'woo-sidecar', plugins_url( 'screens.js', __FILE__ ), array( 'jquery' ), filemtime( __DIR__ . '/screens.js' ), true );
		} );
	} );
}
