<?php
namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

/** The journal's entries: one for each change of an order's status. They are never changed. */
final class Entries {
	private const MOST_SHOWN = 100;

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
