<?php
namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

/** The journal's entries: one for each change of an order's status. They are never changed. */
final class Entries {
	private const MOST_SHOWN        = 100;
	private const SECONDS_TO_COMMIT = 10;

	public static function add( string $from, string $to, StoredOrder $order, Actor $actor ): void {
		Database::run(
			'INSERT INTO %i (order_id, made_at, from_status, to_status, paid, total, currency, made_by, name, manager, action)
			VALUES (%d, %d, %s, %s, %d, %s, %s, %s, %s, %d, %s)',
			Tables::entries(),
			...array( $order->id, time(), $from, $to, $order->paid, $order->total, $order->currency ),
			...array( $actor->kind, $actor->name, $actor->is_manager, $actor->action )
		);
	}

	/** 0 if the order has no entry. */
	public static function last_seq( int $order_id ): int {
		return (int) Database::value( 'SELECT MAX(seq) FROM %i WHERE order_id = %d', Tables::entries(), $order_id );
	}

	/** Of any order. */
	public static function newest_seq(): int {
		return (int) Database::value( 'SELECT MAX(seq) FROM %i', Tables::entries() );
	}

	/**
	 * The changes after this `seq` that the sidecar may want to look at, and the `seq` to go on from. With -1, it starts now.
	 *
	 * Entries can become visible out of order. So `read_to` stays behind the newest ones, which the reader gets again.
	 */
	public static function feed( int $after, int $most ): array {
		$newest = self::newest_seq();
		if ( $after < 0 || $after >= $newest ) {
			return array( 'read_to' => $newest );
		}
		$rows    = Database::rows( 'SELECT * FROM %i WHERE seq > %d ORDER BY seq LIMIT %d', Tables::entries(), $after, $most );
		$is_full = count( $rows ) === $most;
		$feed    = array( 'changes' => array(), 'read_to' => $after, 'more' => $is_full );
		foreach ( $rows as $row ) {
			if ( $is_full || $row->made_at < time() - self::SECONDS_TO_COMMIT ) {
				$feed['read_to'] = (int) $row->seq;
			}
			$is_checkout = ! array_diff( array( $row->from_status, $row->to_status ), array( '', 'auto-draft', 'draft', 'checkout-draft', 'pending' ) );
			if ( ! $is_checkout && 'sidecar' !== $row->made_by ) {
				$feed['changes'][] = array( 'seq' => (int) $row->seq, 'order_id' => (int) $row->order_id );
			}
		}
		return $feed;
	}

	/** By order id, its newest entries, oldest first. */
	public static function of_orders( array $ids ): array {
		$entries = array_fill_keys( $ids, array() );
		foreach ( Database::rows( 'SELECT * FROM %i WHERE order_id IN ' . Database::list_of( '%d', $ids ) . ' ORDER BY seq', Tables::entries() ) as $row ) {
			$entries[ $row->order_id ][] = array(
				'seq'      => (int) $row->seq,
				'at'       => (int) $row->made_at,
				'from'     => $row->from_status,
				'to'       => $row->to_status,
				'paid'     => (bool) $row->paid,
				'total'    => $row->total,
				'currency' => $row->currency,
				'by'       => $row->made_by,
				'name'     => $row->name,
				'manager'  => (bool) $row->manager,
				'action'   => $row->action,
			);
		}
		return array_map( fn( $all ) => array_slice( $all, -self::MOST_SHOWN ), $entries );
	}
}
