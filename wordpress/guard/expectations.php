<?php
namespace WooSidecar\OrderGuard;

use WC_Order;

defined( 'ABSPATH' ) || exit;

/**
 * What a caller believes of an order. Each key is optional:
 *
 *     "sidecar_expects": {"order_key": "wc_order_x", "status": "pending", "paid": false, "total": "20.00",
 *                         "currency": "EUR", "refunded": "0", "transaction_id": "", "entry": 41}
 *
 * `paid` says whether the order has a paid date, and `refunded` is the positive sum of its refund records. `entry` is
 * the `seq` of its last entry in the journal, or 0 for none.
 */
final class Expectations {
	public const FORM   = 'sidecar_expects takes order_key, status, currency and transaction_id as text, total and refunded as numbers, entry as a whole number, and paid as true or false.';
	private const TYPES = array(
		'order_key'      => 'is_string',
		'status'         => 'is_string',
		'paid'           => 'is_bool',
		'total'          => 'is_numeric',
		'currency'       => 'is_string',
		'refunded'       => 'is_numeric',
		'transaction_id' => 'is_string',
		'entry'          => 'is_int',
	);

	/** An expectation that cannot be checked is refused, never skipped. */
	public static function are_well_formed( $expects ): bool {
		$is_wrong = fn( $value, $key ) => ! isset( self::TYPES[ $key ] ) || ! ( self::TYPES[ $key ] )( $value );
		return is_array( $expects ) && ! array_filter( $expects, $is_wrong, ARRAY_FILTER_USE_BOTH );
	}

	/** The keys whose values do not hold. Call it under the order's lock. */
	public static function unmet( array $expects, WC_Order $order, StoredOrder $stored ): array {
		$actual  = array(
			'order_key'      => (string) $order->get_order_key( 'edit' ),
			'status'         => $stored->status,
			'paid'           => $stored->paid,
			'total'          => (float) $order->get_total( 'edit' ),
			'currency'       => (string) $order->get_currency( 'edit' ),
			'refunded'       => (float) $order->get_total_refunded(),
			'transaction_id' => (string) $order->get_transaction_id( 'edit' ),
			'entry'          => isset( $expects['entry'] ) ? Entries::last_seq( $stored->id ) : 0,
		);
		$differs = function ( $value, $key ) use ( $actual ) {
			$is = $actual[ $key ];
			// The REST API shows amounts rounded to the shop's decimals, unless it is asked for more.
			return is_float( $is ) ? min( abs( $is - $value ), abs( round( $is, wc_get_price_decimals() ) - $value ) ) > 1e-6 : $is !== $value;
		};
		return array_keys( array_filter( $expects, $differs, ARRAY_FILTER_USE_BOTH ) );
	}
}
