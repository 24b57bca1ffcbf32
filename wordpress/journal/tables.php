<?php
namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

/** The journal's tables. Text that the sidecar sends is kept as bytes, because MySQL's text takes pi_Ab for pi_aB. */
final class Tables {
	/** Holds the version of the plugin that last made the tables. Activating the plugin deletes it. */
	private const OPTION = 'woo_sidecar_journal';

	public static function entries(): string {
		return $GLOBALS['wpdb']->prefix . 'woo_sidecar_entries';
	}

	public static function claims(): string {
		return $GLOBALS['wpdb']->prefix . 'woo_sidecar_claims';
	}

	public static function sidecars(): string {
		return $GLOBALS['wpdb']->prefix . 'woo_sidecar_sidecars';
	}

	/**
	 * An update, or a network's new site, runs no activation hook, so each request asks.
	 *
	 * A table that goes missing later is not made again here: an empty one would say that no parcel was ever sent.
	 */
	public static function create_once(): void {
		if ( get_option( self::OPTION ) !== \WooSidecar\Guard\VERSION ) {
			self::create();
			update_option( self::OPTION, \WooSidecar\Guard\VERSION, true );
		}
	}

	private static function create(): void {
		$charset = $GLOBALS['wpdb']->get_charset_collate();
		Database::run( "CREATE TABLE IF NOT EXISTS %i (
			seq BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
			order_id BIGINT UNSIGNED NOT NULL,
			made_at BIGINT NOT NULL,
			from_status VARCHAR(100) NOT NULL,
			to_status VARCHAR(100) NOT NULL,
			paid BOOL NOT NULL,
			total VARCHAR(40) NOT NULL,
			currency VARCHAR(100) NOT NULL,
			made_by VARCHAR(10) NOT NULL,
			name VARCHAR(250) NOT NULL,
			manager BOOL NOT NULL,
			action VARBINARY(1020) NOT NULL,
			KEY (order_id, seq)
		) $charset", self::entries() );
		Database::run( "CREATE TABLE IF NOT EXISTS %i (
			claim_key VARBINARY(255) PRIMARY KEY,
			order_id BIGINT UNSIGNED NOT NULL,
			target VARBINARY(1020) NOT NULL,
			kind VARBINARY(1020) NOT NULL,
			detail VARBINARY(1020) NOT NULL,
			payment VARBINARY(1020) NOT NULL,
			token VARBINARY(1020) NOT NULL,
			confirmed BOOL NOT NULL,
			taken_at BIGINT NOT NULL,
			KEY (order_id),
			KEY (payment(100))
		) $charset", self::claims() );
		Database::run( "CREATE TABLE IF NOT EXISTS %i (
			seq BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
			name VARBINARY(255) NOT NULL UNIQUE,
			heard_at BIGINT NOT NULL
		) $charset", self::sidecars() );
	}
}
