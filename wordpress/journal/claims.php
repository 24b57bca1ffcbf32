<?php
namespace WooSidecar\OrderGuard;

use WC_Order;
use WP_REST_Request;

defined( 'ABSPATH' ) || exit;

/**
 * A claim for each delivery, so that of two sidecars, or one that was restored, only one sends it.
 *
 * `POST /wc/v3/sidecar/claims` takes `{"claims": [ITEM, ...]}`, and answers each item in order. An item wants its claim:
 *
 *     taken      Inserts it, or takes over an unconfirmed one that has `token` or one of `replaces`.
 *                With `sidecar_expects`, only if the order is as expected.
 *     confirmed  Inserts it confirmed, or confirms the one that is there. It never changes again.
 *     released   Removes an unconfirmed one that has `token` or one of `replaces`.
 */
final class Claims {
	private const BLANK = array( 'order_id' => 0, 'target' => '', 'kind' => '', 'detail' => '', 'payment' => '', 'token' => '', 'replaces' => array() );

	public static function respond( WP_REST_Request $request ) {
		$items = $request->get_json_params()['claims'] ?? null;
		$fault = self::fault_in( $items );
		if ( $fault ) {
			return Rest::invalid( $fault );
		}
		try {
			return array( 'claims' => array_map( fn( $item ) => self::answer( $item + self::BLANK ), $items ) );
		} catch ( DatabaseError $e ) {
			return Rest::failed( $e );
		}
	}

	/** By order id, its claims. */
	public static function of_orders( array $ids ): array {
		$claims = array_fill_keys( $ids, array() );
		foreach ( self::select( 'order_id IN ' . Database::list_of( '%d', $ids ) ) as $claim ) {
			$claims[ $claim['order_id'] ][] = $claim;
		}
		return $claims;
	}

	/** What is wrong with the items, or ''. */
	private static function fault_in( $items ): string {
		$text   = array( 'type' => 'string', 'maxLength' => 255 );
		$fields = array_fill_keys( array( 'target', 'kind', 'detail', 'payment', 'token' ), $text ) + array(
			'want'     => array( 'type' => 'string', 'enum' => array( 'taken', 'confirmed', 'released' ), 'required' => true ),
			'key'      => array( 'type' => 'string', 'pattern' => '^[ -~]{1,255}\z', 'required' => true ),
			'order_id' => array( 'type' => 'integer', 'minimum' => 0 ),
			'replaces' => array( 'type' => 'array', 'items' => $text ),
		);
		if ( ! is_array( $items ) || ! wp_is_numeric_array( $items ) ) {
			return 'claims must be a list.';
		}
		$valid = rest_validate_value_from_schema( $items, array( 'type' => 'array', 'maxItems' => 100, 'items' => array( 'type' => 'object', 'properties' => $fields ) ), 'claims' );
		if ( is_wp_error( $valid ) ) {
			return $valid->get_error_message();
		}
		foreach ( $items as $item ) {
			if ( ! Expectations::are_well_formed( $item['sidecar_expects'] ?? array() ) ) {
				return Expectations::FORM;
			}
			// WordPress lets text pass for a list.
			if ( ! is_array( $item['replaces'] ?? array() ) ) {
				return 'replaces must be a list.';
			}
			if ( 'taken' === $item['want'] && ( '' === ( $item['token'] ?? '' ) || empty( $item['order_id'] ) ) ) {
				return 'A claim is taken with a token and an order_id.';
			}
		}
		return '';
	}

	private static function answer( array $item ): array {
		$changed = false;
		if ( 'taken' === $item['want'] ) {
			$changed = ! self::take_if_as_expected( $item );
		} elseif ( 'confirmed' === $item['want'] ) {
			self::insert( $item, true );
		} else {
			Database::run( 'DELETE FROM %i WHERE ' . self::is_callers( $item ), Tables::claims() );
		}
		return array(
			'claim'        => self::select( Database::prepare( 'claim_key = %s', $item['key'] ) )[0] ?? null,
			'changed'      => $changed,
			'same_payment' => 'taken' === $item['want'] && '' !== $item['payment'] ? self::other_orders_with_payment( $item ) : array(),
		);
	}

	private static function take_if_as_expected( array $item ): bool {
		if ( isset( $item['sidecar_expects'] ) ) {
			$id     = (int) $item['order_id'];
			$lock   = new Lock( $id, true );
			$stored = $lock->is_busy() ? null : StoredOrder::read( $id );
			$order  = $stored ? wc_get_order( $id ) : null;
			if ( ! $order instanceof WC_Order || Expectations::unmet( $item['sidecar_expects'], $order, $stored ) ) {
				return false;
			}
		}
		self::insert( $item, false );
		Database::run(
			'UPDATE %i SET token = %s, kind = %s, detail = %s, payment = %s, taken_at = UNIX_TIMESTAMP() WHERE ' . self::is_callers( $item ),
			...array( Tables::claims(), $item['token'], $item['kind'], $item['detail'], $item['payment'] )
		);
		return true;
	}

	/** Of a claim that is already there, this changes only that it is confirmed. */
	private static function insert( array $item, bool $confirmed ): void {
		Database::run(
			'INSERT INTO %i (claim_key, order_id, target, kind, detail, payment, token, confirmed, taken_at)
			VALUES (%s, %d, %s, %s, %s, %s, %s, %d, UNIX_TIMESTAMP()) ON DUPLICATE KEY UPDATE confirmed = confirmed OR %d',
			...array( Tables::claims(), $item['key'], $item['order_id'], $item['target'], $item['kind'], $item['detail'] ),
			...array( $item['payment'], $item['token'], $confirmed, $confirmed )
		);
	}

	/** SQL that matches the item's claim while it is unconfirmed and has one of the caller's tokens. */
	private static function is_callers( array $item ): string {
		$tokens = Database::list_of( '%s', array_merge( array( $item['token'] ), $item['replaces'] ) );
		return Database::prepare( 'claim_key = %s', $item['key'] ) . " AND NOT confirmed AND token IN $tokens";
	}

	private static function other_orders_with_payment( array $item ): array {
		$sql = 'SELECT DISTINCT order_id FROM %i WHERE payment = %s AND order_id <> %d ORDER BY order_id';
		return array_map( 'intval', array_column( Database::rows( $sql, Tables::claims(), $item['payment'], $item['order_id'] ), 'order_id' ) );
	}

	private static function select( string $condition ): array {
		$rows = Database::rows( "SELECT *, UNIX_TIMESTAMP() AS now FROM %i WHERE $condition ORDER BY taken_at, claim_key", Tables::claims() );
		return array_map( fn( $row ) => array(
			'key'       => $row->claim_key,
			'order_id'  => (int) $row->order_id,
			'target'    => $row->target,
			'kind'      => $row->kind,
			'detail'    => $row->detail,
			'payment'   => $row->payment,
			'token'     => $row->token,
			'confirmed' => (bool) $row->confirmed,
			'age'       => max( 0, $row->now - $row->taken_at ),
		), $rows );
	}
}
