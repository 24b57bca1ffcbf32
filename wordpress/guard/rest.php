<?php
namespace WooSidecar\OrderGuard;

use WC_Order;
use WP_Error;
use WP_REST_Request;

defined( 'ABSPATH' ) || exit;

/**
 * Conditional writes through the REST API.
 *
 * Every /wc/v3/ reply has the header `Woo-Sidecar-Guard: VERSION`, followed by `; locks=no` if there are no locks.
 * An order update, an `update` item of a batch, or a new refund record may carry `sidecar_expects` (see Expectations).
 * The journal credits such a write to the sidecar, with the `sidecar_action` that it carries. A write that expects
 * `"paid": true` may complete the order again with the same transaction id. A refusal writes nothing, and in a batch
 * fails only its own item:
 *
 *     409 woo_sidecar_conflict        An expectation does not hold, or `set_paid` repeats a payment that completed the order.
 *     409 woo_sidecar_busy            Another request kept the lock for 5 seconds.
 *     400 woo_sidecar_invalid         An unknown key, or a value of the wrong type.
 *     500 woo_sidecar_journal_failed  The database could not say whether an expectation holds.
 *
 * A webhook to Viva.com's plugin may carry it too. That route takes no API key, so `order_key` must be right and `paid`
 * may not be true, or the webhook is ignored with a 200. Naming `sidecar_checkouts` in `_fields` gives that plugin's
 * checkouts, as ["viva:ORDER_CODE"], for each order that lacks a paid date or a transaction id.
 */
final class Rest {
	public static function announce( $response, $server, $request ) {
		if ( $response instanceof \WP_HTTP_Response && self::is_v3( $request ) ) {
			$response->header( 'Woo-Sidecar-Guard', \WooSidecar\Guard\VERSION . ( Lock::available() ? '' : '; locks=no' ) );
		}
		return $response;
	}

	public static function is_v3( WP_REST_Request $request ): bool {
		return (bool) preg_match( '#^/wc/v3(/|$)#i', $request->get_route() );
	}

	/** Runs after WordPress has checked the caller's permission, in place of the route's own callback. */
	public static function dispatch( $result, $request, $route, $handler ) {
		if ( null !== $result || ! in_array( $request->get_method(), array( 'POST', 'PUT', 'PATCH' ), true ) ) {
			return $result;
		}
		$write = fn() => call_user_func( $handler['callback'], $request );
		switch ( preg_replace( '#^/wc/v[123]/#', '', $route ) ) {
			case 'orders/(?P<id>[\d]+)':
				return self::needs_check( $request ) ? self::checked( (int) $request['id'], $request, $write ) : null;
			case 'orders/(?P<order_id>[\d]+)/refunds':
				return self::needs_check( $request ) ? self::checked( (int) $request['order_id'], $request, $write ) : null;
			case 'orders/(?P<order_id>[\d]+)/notes':
				return isset( $request['sidecar_mark'] ) ? Notes::once( $request, $write ) : null;
			case 'orders/batch':
				return self::batch( $request, $handler['callback'] );
			case Viva::ROUTE:
				return isset( $request['sidecar_expects'] ) ? self::relayed( $request, $write ) : null;
			case PayPal::ROUTE:
				return PayPal::undoes_another_payment( $request ) ? PayPal::HANDLED : null;
		}
		return null;
	}

	/** Anyone may post here. Without the key of the order that the plugin would change, all get one answer and no lock. */
	private static function relayed( WP_REST_Request $request, callable $write ) {
		// The plugin reads the raw body, whatever the query or the content type say.
		$body    = json_decode( $request->get_body(), true, 512, JSON_BIGINT_AS_STRING );
		$expects = $body['sidecar_expects'] ?? null;
		$key     = $expects['order_key'] ?? '';
		$order   = Viva::order_of( $body['EventData']['OrderCode'] ?? null );
		if ( ! $order || ! is_string( $key ) || '' === $key || ! hash_equals( $order->get_order_key( 'edit' ), $key ) ) {
			return Viva::IGNORED;
		}
		// The plugin logs the body, and has no use for the order's key.
		unset( $body['sidecar_expects'] );
		$request->set_body( wp_json_encode( $body ) );
		// The buyer has the order's key too, so it must not allow a second completion.
		if ( false !== ( $expects['paid'] ?? false ) ) {
			return Viva::IGNORED;
		}
		return self::checked( $order->get_id(), array( 'sidecar_expects' => $expects ), $write );
	}

	private static function needs_check( $body ): bool {
		return isset( $body['sidecar_expects'] ) || ! empty( $body['set_paid'] );
	}

	/** Hands WooCommerce one update at a time, so that each order is locked only for its own write. */
	private static function batch( WP_REST_Request $request, callable $callback ) {
		$parts = array_filter( wp_array_slice_assoc( $request->get_params(), array( 'create', 'update', 'delete' ) ), 'is_array' );
		$limit = apply_filters( 'woocommerce_rest_batch_items_limit', 100, 'orders' );
		if ( ! array_filter( $parts['update'] ?? array(), array( self::class, 'needs_check' ) ) || array_sum( array_map( 'count', $parts ) ) > $limit ) {
			return null;
		}
		$reply = array();
		foreach ( $parts as $kind => $items ) {
			foreach ( $items as $item ) {
				$single = new WP_REST_Request( $request->get_method(), $request->get_route() );
				$single->set_query_params( array_diff_key( $request->get_query_params(), $parts ) );
				$single->set_body_params( array( $kind => array( $item ) ) );
				$write  = fn() => $callback( $single );
				$result = 'update' === $kind && self::needs_check( $item ) ? self::checked( (int) ( $item['id'] ?? 0 ), $item, $write ) : $write();
				if ( is_wp_error( $result ) ) {
					$error  = array( 'code' => $result->get_error_code(), 'message' => $result->get_error_message(), 'data' => $result->get_error_data() );
					$result = array( $kind => array( array( 'id' => $item['id'] ?? 0, 'error' => $error ) ) );
				}
				$reply[ $kind ] = array_merge( $reply[ $kind ] ?? array(), rest_ensure_response( $result )->get_data()[ $kind ] ?? array() );
			}
		}
		return $reply;
	}

	/** Runs the write under the order's lock, unless it is refused. */
	private static function checked( int $id, $body, callable $write ) {
		$is_ours = isset( $body['sidecar_expects'] );
		$expects = $body['sidecar_expects'] ?? array();
		$action  = $body['sidecar_action'] ?? '';
		if ( ! Expectations::are_well_formed( $expects ) ) {
			return self::invalid( Expectations::FORM );
		}
		if ( ! is_string( $action ) || mb_strlen( $action ) > 255 ) {
			return self::invalid( 'sidecar_action takes text of at most 255 characters.' );
		}
		$lock = new Lock( $id, $is_ours );
		if ( $lock->is_busy() && $is_ours ) {
			return self::busy( $id );
		}
		try {
			$stored = StoredOrder::read( $id );
			$order  = $stored ? wc_get_order( $id ) : null;
			$reason = $order instanceof WC_Order ? self::conflict( $body, $order, $stored ) : '';
		} catch ( DatabaseError $e ) {
			return self::failed( $e );
		}
		if ( $reason ) {
			return new WP_Error( 'woo_sidecar_conflict', "$reason Nothing was written.", array( 'status' => 409 ) );
		}
		// For a missing order, WooCommerce has its own answer.
		return $is_ours && $order instanceof WC_Order ? self::write_for_sidecar( $body, $order, $stored, $write ) : $write();
	}

	/** Why the write must not go ahead, or ''. */
	private static function conflict( $body, WC_Order $order, StoredOrder $stored ): string {
		$expects = $body['sidecar_expects'] ?? array();
		$unmet   = Expectations::unmet( $expects, $order, $stored );
		if ( $unmet ) {
			return "Order $stored->id is no longer as expected (" . implode( ', ', $unmet ) . ').';
		}
		// The status would be saved and the repeated completion refused, which would leave a paid order unpaid.
		$reopens = ! empty( $body['set_paid'] ) && in_array( $body['status'] ?? $stored->status, array( 'pending', 'failed' ), true );
		$payment = $body['transaction_id'] ?? null;
		$repeats = $reopens && empty( $expects['paid'] ) && is_scalar( $payment ) && $stored->was_completed_by( (string) $payment );
		return $repeats ? "This payment has already completed order $stored->id." : '';
	}

	private static function write_for_sidecar( $body, WC_Order $order, StoredOrder $stored, callable $write ) {
		$releases = $stored->paid && 'on-hold' === $stored->status && in_array( $body['status'] ?? '', array( 'processing', 'completed' ), true );
		$write    = fn() => Dokan::keeping_sub_orders( $order, fn() => Actor::as_sidecar( $body['sidecar_action'] ?? '', $write ) );

		Writes::$deliberate = empty( $body['sidecar_expects']['paid'] ) ? 0 : $stored->id;
		try {
			return rest_ensure_response( $releases ? Emails::without_repeats( $order, $stored, $write ) : $write() );
		} finally {
			Writes::$deliberate = 0;
		}
	}

	public static function busy( int $id ): WP_Error {
		return new WP_Error( 'woo_sidecar_busy', "Order $id is being changed by another request. Nothing was written.", array( 'status' => 409 ) );
	}

	public static function invalid( string $reason ): WP_Error {
		return new WP_Error( 'woo_sidecar_invalid', $reason, array( 'status' => 400 ) );
	}

	public static function failed( DatabaseError $error ): WP_Error {
		log_fault( $error );
		$advice = 'If one of its tables is missing, deactivate the plugin and activate it again.';
		return new WP_Error( 'woo_sidecar_journal_failed', "A query of the woo-sidecar guard failed. See the log woo-sidecar-guard. $advice", array( 'status' => 500 ) );
	}
}
