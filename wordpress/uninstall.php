<?php
/**
 * Deleting the plugin deletes what it stored, on every site of a network. Only the claims stay: they say which parcels
 * have left, and that must outlast a reinstall.
 */

// Not `exit`: among must-use plugins, WordPress would load this file for every page.
if ( ! defined( 'WP_UNINSTALL_PLUGIN' ) ) {
	return;
}

( function () {
	global $wpdb;
	$sites = is_multisite() ? get_sites( array( 'fields' => 'ids', 'number' => 0 ) ) : array( get_current_blog_id() );
	foreach ( $sites as $site ) {
		is_multisite() && switch_to_blog( $site );
		foreach ( array( 'entries', 'sidecars', 'verdicts', 'choices', 'panels' ) as $table ) {
			$wpdb->query( $wpdb->prepare( 'DROP TABLE IF EXISTS %i', "{$wpdb->prefix}woo_sidecar_$table" ) );
		}
		delete_option( 'woo_sidecar_journal' );
		delete_option( 'woo_sidecar_screens' );
		is_multisite() && restore_current_blog();
	}
} )();
