<?php
namespace WooSidecar\OrderGuard;

use WP_REST_Request;

defined( 'ABSPATH' ) || exit;

/**
 * Writes each of the sidecar's notes once, though a request may land late or come from two sidecars.
 *
 * A new order note may carry `sidecar_mark`, a piece of its text that no other note has. If one of the order's notes
 * has it already, nothing is written, and the answer is 200 with that note's id.
 */
final class Notes {
	public static function once( WP_REST_Request $request, callable $write ) {
		$id   = (int) $request['order_id'];
		$mark = $request['sidecar_mark'];
		if ( ! is_string( $mark ) || '' === $mark ) {
			return Rest::invalid( 'sidecar_mark takes text.' );
		}
		$lock = new Lock( $id, true );
		if ( $lock->is_busy() ) {
			return Rest::busy( $id );
		}
		try {
			$found = self::with_mark( $id, $mark );
		} catch ( DatabaseError $e ) {
			return Rest::failed( $e );
		}
		return $found ? rest_ensure_response( array( 'id' => $found ) ) : $write();
	}

	/** Asks the database, since a cache may be from before the lock was taken. */
	private static function with_mark( int $order_id, string $mark ): int {
		global $wpdb;
		$sql = "SELECT comment_ID FROM $wpdb->comments WHERE comment_post_ID = %d AND comment_type = 'order_note' AND comment_content LIKE %s LIMIT 1";
		return (int) Database::value( $sql, $order_id, '%' . $wpdb->esc_like( $mark ) . '%' );
	}
}
