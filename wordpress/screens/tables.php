<?php
/**
 * What the sidecar has published, and what staff have chosen.
 *
 * None of it is order meta. Meta is copied to duplicates and renewals, and saving it sets off webhooks and restarts
 * the unpaid-order timer.
 */

namespace WooSidecar\Screens;

use Automattic\WooCommerce\Utilities\OrderUtil;

defined( 'ABSPATH' ) || exit;

final class Tables {
	private const OPTION = 'woo_sidecar_screens';

	public static function panels(): string {
		return $GLOBALS['wpdb']->prefix . 'woo_sidecar_panels';
	}

	public static function choices(): string {
		return $GLOBALS['wpdb']->prefix . 'woo_sidecar_choices';
	}

	public static function create(): void {
		global $wpdb;
		self::run( "CREATE TABLE IF NOT EXISTS %i (
			order_id BIGINT UNSIGNED PRIMARY KEY,
			key_hash VARCHAR(32) NOT NULL,
			needs_someone BOOL NOT NULL,
			panel MEDIUMTEXT NOT NULL,
			KEY (needs_someone)
		) {$wpdb->get_charset_collate()}", self::panels() );
		// Each order's latest choice. It has no answer until the sidecar has taken or refused it.
		self::run( "CREATE TABLE IF NOT EXISTS %i (
			order_id BIGINT UNSIGNED PRIMARY KEY,
			token CHAR(32) NOT NULL,
			made_at BIGINT NOT NULL,
			choice TEXT NOT NULL,
			answer TEXT,
			UNIQUE KEY (token)
		) {$wpdb->get_charset_collate()}", self::choices() );
	}

	/** Runs a statement, and gives the number of rows that it changed. */
	public static function run( string $sql, ...$values ): int {
		global $wpdb;
		$changed = $wpdb->query( $wpdb->prepare( $sql, ...$values ) );
		if ( false === $changed ) {
			throw new \RuntimeException( $wpdb->last_error );
		}
		return (int) $changed;
	}

	public static function rows( string $sql, ...$values ): array {
		self::run( $sql, ...$values );
		return $GLOBALS['wpdb']->last_result;
	}

	/** The sidecar's last word about itself, or null. Read with SQL, since a shared cache can bring back an old one. */
	public static function contact( bool $lock = false ): ?object {
		$sql  = 'SELECT option_value FROM %i WHERE option_name = %s' . ( $lock ? ' FOR UPDATE' : '' );
		$rows = self::rows( $sql, $GLOBALS['wpdb']->options, self::OPTION );
		return $rows ? json_decode( $rows[0]->option_value ) : null;
	}

	public static function save_contact( array $contact ): void {
		$sql = "INSERT INTO %i (option_name, option_value, autoload) VALUES (%s, %s, 'no') ON DUPLICATE KEY UPDATE option_value = VALUES(option_value)";
		self::run( $sql, $GLOBALS['wpdb']->options, self::OPTION, wp_json_encode( $contact ) );
	}

	public static function forget_contact(): void {
		self::run( 'DELETE FROM %i WHERE option_name = %s', $GLOBALS['wpdb']->options, self::OPTION );
	}

	public static function panel( int $order_id, string $key_hash ): ?object {
		$rows = self::rows( 'SELECT panel FROM %i WHERE order_id = %d AND key_hash = %s', self::panels(), $order_id, $key_hash );
		return $rows ? json_decode( $rows[0]->panel ) : null;
	}

	/** The ids of the orders that need someone, and that still exist. */
	public static function needing_someone(): array {
		global $wpdb;
		$orders = OrderUtil::custom_orders_table_usage_is_enabled() ? "{$wpdb->prefix}wc_orders" : $wpdb->posts;
		$rows   = self::rows( 'SELECT order_id FROM %i JOIN %i o ON o.id = order_id WHERE needs_someone = 1', self::panels(), $orders );
		return array_map( 'intval', array_column( $rows, 'order_id' ) );
	}

	public static function choice( int $order_id ): ?object {
		$rows = self::rows( 'SELECT * FROM %i WHERE order_id = %d', self::choices(), $order_id );
		return $rows ? self::as_choice( $rows[0] ) : null;
	}

	public static function unanswered_choices( int $most ): array {
		$rows = self::rows( 'SELECT * FROM %i WHERE answer IS NULL ORDER BY made_at LIMIT %d', self::choices(), $most );
		return array_map( fn( $row ) => self::as_choice( $row ), $rows );
	}

	/** False if an earlier choice on the order still waits for its answer. */
	public static function add_choice( int $order_id, array $choice ): bool {
		self::run( 'DELETE FROM %i WHERE order_id = %d AND answer IS NOT NULL', self::choices(), $order_id );
		$sql = 'INSERT IGNORE INTO %i (order_id, token, made_at, choice) VALUES (%d, %s, %d, %s)';
		return (bool) self::run( $sql, self::choices(), $order_id, bin2hex( random_bytes( 16 ) ), time(), wp_json_encode( $choice ) );
	}

	private static function as_choice( object $row ): object {
		return (object) ( array(
			'token'    => $row->token,
			'order_id' => (int) $row->order_id,
			'age'      => time() - $row->made_at,
			'answer'   => json_decode( $row->answer ?? 'null' ),
		) + json_decode( $row->choice, true ) );
	}
}
