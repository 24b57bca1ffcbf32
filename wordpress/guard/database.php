<?php
namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

final class DatabaseError extends \RuntimeException {}

/** Queries that throw when they fail. WordPress would print the error into the page, and answer as if no row matched. */
final class Database {
	/** Gives the number of rows that the statement changed. */
	public static function run( string $sql, ...$values ): int {
		global $wpdb;
		$suppressed = $wpdb->suppress_errors();
		try {
			$changed = $wpdb->query( $values ? $wpdb->prepare( $sql, ...$values ) : $sql );
		} finally {
			$wpdb->suppress_errors( $suppressed );
		}
		if ( false === $changed ) {
			throw new DatabaseError( $wpdb->last_error );
		}
		return (int) $changed;
	}

	public static function rows( string $sql, ...$values ): array {
		self::run( $sql, ...$values );
		return $GLOBALS['wpdb']->last_result;
	}

	/** The first column of the first row, or null. */
	public static function value( string $sql, ...$values ): ?string {
		$rows = self::rows( $sql, ...$values );
		return $rows ? current( get_object_vars( $rows[0] ) ) : null;
	}

	public static function prepare( string $sql, ...$values ): string {
		return $GLOBALS['wpdb']->prepare( $sql, ...$values );
	}

	/** SQL such as (1, 2, 3), of at least one value. */
	public static function list_of( string $placeholder, array $values ): string {
		return self::prepare( '(' . implode( ', ', array_fill( 0, count( $values ), $placeholder ) ) . ')', ...array_values( $values ) );
	}
}
