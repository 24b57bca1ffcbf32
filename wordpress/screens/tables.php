<?php
/**
 * What the sidecar has published, and what staff have chosen.
 *
 * None of it is order meta. Meta is copied to duplicates and renewals, and saving it sets off webhooks and restarts
 * the unpaid-order timer.
 */

namespace WooSidecar\Screens;

defined( 'ABSPATH' ) || exit;

final class Tables {
	private const OPTION = 'woo_sidecar_screens';
	/** What the sidecar last said counts only for tables of this layout. With a new one, it starts over. */
	private const LAYOUT = 2;
	// The values of `outdated`: the order is as it was checked, it is not, or the sidecar has been told that it is not.
	private const CURRENT  = 0;
	private const CHANGED  = 1;
	private const REPORTED = 2;

	public static function panels(): string {
		return $GLOBALS['wpdb']->prefix . 'woo_sidecar_verdicts';
	}

	public static function choices(): string {
		return $GLOBALS['wpdb']->prefix . 'woo_sidecar_choices';
	}

	public static function create(): void {
		global $wpdb;
		self::run( 'DROP TABLE IF EXISTS %i', "{$wpdb->prefix}woo_sidecar_panels" ); // of version 1
		self::run( "CREATE TABLE IF NOT EXISTS %i (
			order_id BIGINT UNSIGNED PRIMARY KEY,
			key_hash VARCHAR(32) NOT NULL,
			verdict VARCHAR(20) NOT NULL,
			needs_someone BOOL NOT NULL,
			outdated TINYINT NOT NULL,
			panel MEDIUMTEXT NOT NULL,
			KEY (verdict, outdated),
			KEY (needs_someone),
			KEY (outdated)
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
		$last = $rows ? json_decode( $rows[0]->option_value ) : null;
		return self::LAYOUT === ( $last->layout ?? null ) ? $last : null;
	}

	public static function save_contact( array $contact ): void {
		$sql = "INSERT INTO %i (option_name, option_value, autoload) VALUES (%s, %s, 'no') ON DUPLICATE KEY UPDATE option_value = VALUES(option_value)";
		self::run( $sql, $GLOBALS['wpdb']->options, self::OPTION, wp_json_encode( array( 'layout' => self::LAYOUT ) + $contact ) );
	}

	public static function forget_contact(): void {
		self::run( 'DELETE FROM %i WHERE option_name = %s', $GLOBALS['wpdb']->options, self::OPTION );
	}

	public static function panel( int $order_id, string $key_hash ): ?object {
		$rows = self::rows( 'SELECT panel FROM %i WHERE order_id = %d AND key_hash = %s', self::panels(), $order_id, $key_hash );
		return $rows ? json_decode( $rows[0]->panel ) : null;
	}

	public static function save_panel( int $order_id, string $key_hash, array $panel ): void {
		$values = array( $order_id, $key_hash, $panel['verdict'] ?? '', ! empty( $panel['needs_someone'] ), self::CURRENT, wp_json_encode( $panel ) );
		self::run( 'REPLACE INTO %i VALUES (%d, %s, %s, %d, %d, %s)', self::panels(), ...$values );
	}

	public static function mark_changed( int $order_id ): void {
		self::run( 'UPDATE %i SET outdated = %d WHERE order_id = %d AND outdated = %d', self::panels(), self::CHANGED, $order_id, self::CURRENT );
	}

	/** The ids of orders that a screen has found changed since their verdict. Each is given once. */
	public static function take_changed( int $most ): array {
		$rows = self::rows( 'SELECT order_id FROM %i WHERE outdated = %d LIMIT %d', self::panels(), self::CHANGED, $most );
		$ids  = array_map( 'intval', array_column( $rows, 'order_id' ) );
		if ( $ids ) {
			self::run( 'UPDATE %i SET outdated = %d WHERE order_id IN (' . implode( ', ', $ids ) . ')', self::panels(), self::REPORTED );
		}
		return $ids;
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
