<?php
namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

/**
 * Holds an order's database lock for as long as this object lives. One request may hold it several times.
 *
 * WooCommerce has no hook that runs however a completion or a status change ends. So a lock is handed to one of
 * their local variables, and PHP releases it when they return or throw.
 */
final class Lock {
	private const WAIT_SECONDS = 5;

	private static array $holders   = array();
	private static array $locked    = array();
	private static array $timed_out = array();
	private int $id                 = 0;

	public function __construct( int $id, bool $can_retry = false ) {
		$this->id             = $id;
		self::$holders[ $id ] = ( self::$holders[ $id ] ?? 0 ) + 1;
		if ( self::$holders[ $id ] > 1 ) {
			return;
		}
		// Waits must not add up: a checkout saves its order many times, and a batch names many orders.
		$waited = $can_retry ? self::$timed_out : isset( self::$timed_out[ $id ] );
		$answer = self::ask( 'SELECT GET_LOCK(%s, %d)', self::name( $id ), $waited ? 0 : self::WAIT_SECONDS );
		if ( '0' === $answer ) {
			self::$timed_out[ $id ] = true;
		} else {
			unset( self::$timed_out[ $id ] );
		}
		self::$locked[ $id ] = '1' === $answer;
		StoredOrder::forget_cached( $id );
	}

	public function __destruct() {
		if ( ! $this->id || --self::$holders[ $this->id ] ) {
			return;
		}
		if ( self::$locked[ $this->id ] ) {
			self::ask( 'SELECT RELEASE_LOCK(%s)', self::name( $this->id ) );
		}
		unset( self::$holders[ $this->id ], self::$locked[ $this->id ] );
	}

	// Other plugins' hooks see a lock among WooCommerce's values, and may print or store it.
	public function __toString(): string {
		return 'woo-sidecar-guard';
	}

	public function __sleep(): array {
		return array();
	}

	public function is_busy(): bool {
		return isset( self::$timed_out[ $this->id ] );
	}

	/** Lets the writes that are under way on these orders finish. */
	public static function wait_for_writers( array $ids ): void {
		$turns = array_map( fn( $id ) => Database::prepare( 'IF(GET_LOCK(%s, %d), RELEASE_LOCK(%s), 0)', self::name( $id ), self::WAIT_SECONDS, self::name( $id ) ), $ids );
		self::ask( 'SELECT ' . implode( ', ', $turns ) );
	}

	/** Some databases refuse locks, some pretend, and some keep only one per connection. */
	public static function available(): bool {
		$names = array( self::name( 'a' . wp_rand() ), self::name( 'b' . wp_rand() ) );
		self::ask( 'SELECT GET_LOCK(%s, 0), GET_LOCK(%s, 0)', ...$names );
		$kept = self::ask( 'SELECT IS_USED_LOCK(%s) = CONNECTION_ID()', $names[0] );
		self::ask( 'SELECT RELEASE_LOCK(%s), RELEASE_LOCK(%s)', ...$names );
		return '1' === $kept;
	}

	/** Lock names are shared by every site on a database server. */
	private static function name( $id ): string {
		global $wpdb;
		return 'woo-sidecar:' . md5( DB_NAME . '.' . $wpdb->prefix ) . ":$id";
	}

	private static function ask( string $sql, ...$values ): ?string {
		try {
			return Database::value( $sql, ...$values );
		} catch ( \Throwable $e ) {
			return null; // The database has no named locks, or PHP is shutting down and the connection's locks go with it.
		}
	}
}
