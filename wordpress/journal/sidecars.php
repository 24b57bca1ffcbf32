<?php
namespace WooSidecar\OrderGuard;

use WP_REST_Request;

defined( 'ABSPATH' ) || exit;

/** Which sidecars serve this shop. Each names itself in a header, and `GET /wc/v3/sidecar/claims` lists them. */
final class Sidecars {
	private const MOST            = 10;
	private const SECONDS_BETWEEN = 10;

	/** Runs after WordPress has checked the caller's permission. */
	public static function hear( $result, WP_REST_Request $request ) {
		$name = (string) $request->get_header( 'Woo-Sidecar-Name' );
		if ( preg_match( '/^[ -~]{1,255}\z/', $name ) && Rest::is_v3( $request ) && wc_rest_check_post_permissions( 'shop_order', 'read' ) ) {
			self::remember( $name );
		}
		return $result;
	}

	public static function respond() {
		try {
			// The caller also learns from this whether the journal works.
			Database::run( 'SELECT 1 FROM %i, %i LIMIT 0', Tables::entries(), Tables::claims() );
			$rows = Database::rows( 'SELECT name, UNIX_TIMESTAMP() - heard_at AS age FROM %i ORDER BY seq DESC LIMIT %d', Tables::sidecars(), self::MOST );
		} catch ( DatabaseError $e ) {
			return Rest::failed( $e );
		}
		return array( 'sidecars' => array_map( fn( $row ) => array( 'name' => $row->name, 'age' => max( 0, (int) $row->age ) ), $rows ) );
	}

	private static function remember( string $name ): void {
		$table = Tables::sidecars();
		$age   = Database::value( 'SELECT UNIX_TIMESTAMP() - heard_at FROM %i WHERE name = %s', $table, $name );
		if ( null !== $age && abs( (int) $age ) < self::SECONDS_BETWEEN ) {
			return;
		}
		Database::run( 'REPLACE INTO %i (name, heard_at) VALUES (%s, UNIX_TIMESTAMP())', $table, $name );
		if ( null === $age ) {
			$too_old = Database::value( 'SELECT seq FROM %i ORDER BY seq DESC LIMIT 1 OFFSET %d', $table, self::MOST );
			Database::run( 'DELETE FROM %i WHERE seq <= %d', $table, (int) $too_old );
		}
	}
}
