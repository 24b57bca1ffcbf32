<?php
/**
 * Plugin Name: woo-sidecar guard
 * Description: Lets a payment complete an order at most once, records who changed each order's status, and shows woo-sidecar's verdicts on the order screens. No settings.
 * Version: 2.0.1
 * Requires at least: 6.5
 * Requires PHP: 7.4
 * Requires Plugins: woocommerce
 * Text Domain: woo-sidecar-guard
 * WC requires at least: 8.8
 */

defined( 'ABSPATH' ) || exit;

// A shop may load several copies of this file, so it declares no class or function, and no global variable.
( function () {
	$version = '2.0.1';
	// WordPress cannot translate this early, so a warning is a function that gives its text.
	$warn    = fn( callable $text ) => add_action( 'admin_notices', function () use ( $text ) {
		if ( current_user_can( 'manage_woocommerce' ) ) {
			wp_admin_notice( '<strong>woo-sidecar guard:</strong> ' . esc_html( $text() ), array( 'type' => 'error' ) );
		}
	} );

	if ( ! is_file( __DIR__ . '/guard/hooks.php' ) ) {
		$warn( fn() => sprintf( __( '%s does nothing without the rest of the plugin. Delete that file, and upload the whole zip under Plugins > Add Plugin.', 'woo-sidecar-guard' ), __FILE__ ) );
		return;
	}

	add_action( 'init', fn() => load_plugin_textdomain( 'woo-sidecar-guard', false, basename( __DIR__ ) . '/languages' ), 0 );
	// One file serves all of a language's locales: de_DE, de_AT and de_DE_formal get the one for de.
	add_filter( 'load_textdomain_mofile', function ( $file, $domain ) {
		if ( 'woo-sidecar-guard' !== $domain || is_readable( $file ) ) {
			return $file;
		}
		for ( $parts = explode( '_', basename( $file, '.mo' ) ); $parts; array_pop( $parts ) ) {
			$ours = __DIR__ . '/languages/' . implode( '_', $parts ) . '.mo';
			if ( is_readable( $ours ) ) {
				return $ours;
			}
		}
		return $file;
	}, 10, 2 );

	// The first copy to load does the work. Every version looks for these two constants, so their names must stay.
	$parts = array();
	if ( ! defined( 'WooSidecar\Guard\VERSION' ) ) {
		define( 'WooSidecar\Guard\VERSION', $version );
		$parts[] = 'guard';
	} elseif ( version_compare( WooSidecar\Guard\VERSION, $version, '<' ) ) {
		$warn( fn() => sprintf(
			__( 'An older copy (%1$s) is running in place of version %2$s. Delete woo-sidecar-guard.php from wp-content/mu-plugins, or deactivate the older plugin.', 'woo-sidecar-guard' ),
			WooSidecar\Guard\VERSION,
			$version
		) );
	}
	if ( ! defined( 'WooSidecar\SCREENS' ) ) {
		define( 'WooSidecar\SCREENS', __DIR__ . '/screens' );
		$parts[] = 'screens';
	}

	// The next request then makes any of the journal's tables that is missing.
	register_activation_hook( __FILE__, fn() => delete_option( 'woo_sidecar_journal' ) );

	add_action( 'before_woocommerce_init', function () use ( $parts, $warn ) {
		if ( version_compare( WC_VERSION, '8.8', '<' ) ) {
			/* translators: "It" is this plugin, and %s a version number. */
			$warn( fn() => sprintf( __( 'It needs WooCommerce 8.8 or later, and does nothing on this shop\'s %s. Update WooCommerce.', 'woo-sidecar-guard' ), WC_VERSION ) );
			return;
		}
		// WooCommerce knows no must-use plugins, and logs an error when one declares itself.
		if ( realpath( WPMU_PLUGIN_DIR ) !== __DIR__ ) {
			Automattic\WooCommerce\Utilities\FeaturesUtil::declare_compatibility( 'custom_order_tables', __FILE__ );
		}
		foreach ( $parts as $part ) {
			require __DIR__ . "/$part/hooks.php";
		}
	} );
} )();
