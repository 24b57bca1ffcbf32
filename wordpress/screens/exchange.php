<?php
/** The one route of the screens. The sidecar brings verdicts and answers, and takes away the choices of staff. */

namespace WooSidecar\Screens;

defined( 'ABSPATH' ) || exit;

require_once __DIR__ . '/tables.php';

return function ( \WP_REST_Request $request ) {
	$kind   = fn( $type ) => array( 'type' => $type, 'required' => true );
	$list   = fn( $fields ) => $kind( 'array' ) + array( 'maxItems' => 100, 'items' => array( 'type' => 'object', 'properties' => array_map( $kind, $fields ) ) );
	$fields = array_map( $kind, array( 'sidecar' => 'string', 'live' => 'boolean', 'serial' => 'integer', 'after' => 'integer', 'good_for' => 'integer', 'doubt' => 'string' ) ) + array(
		'notices' => $list( array( 'text' => 'string', 'url' => 'string', 'label' => 'string' ) ),
		'orders'  => $list( array( 'id' => 'integer', 'key_hash' => 'string' ) ),
		'answers' => $list( array( 'token' => 'string', 'taken' => 'boolean', 'text' => 'string' ) ),
	);
	$sent   = $request->get_json_params() ?? array();
	$valid  = rest_validate_value_from_schema( $sent, array( 'type' => 'object', 'properties' => $fields ), 'body' );
	if ( is_wp_error( $valid ) ) {
		return new \WP_Error( 'woo_sidecar_invalid', $valid->get_error_message(), array( 'status' => 400 ) );
	}

	$store = function () use ( $sent ) {
		$last = Tables::contact( true );
		$same = $last && $last->sidecar === $sent['sidecar'];
		// One sidecar has the screens for as long as it is heard from. Only a live one takes them from a test.
		if ( $last && ! $same && time() < $last->good_until && ( $last->live || ! $sent['live'] ) ) {
			return array( 'result' => 'taken' );
		}
		// A request that comes late must not undo a newer one, and a restore on either side needs a new start.
		$serial = $same ? $last->serial : 0;
		if ( $serial < $sent['after'] || $serial >= $sent['serial'] ) {
			return array( 'result' => 'out_of_step', 'serial' => $serial );
		}
		if ( ! $sent['after'] ) {
			Tables::run( 'DELETE FROM %i', Tables::panels() );
		}
		foreach ( $sent['orders'] as $order ) {
			if ( $panel = $order['panel'] ?? null ) {
				$values = array( $order['id'], $order['key_hash'], ! empty( $panel['needs_someone'] ), wp_json_encode( $panel ) );
				Tables::run( 'REPLACE INTO %i VALUES (%d, %s, %d, %s)', Tables::panels(), ...$values );
			} else {
				Tables::run( 'DELETE FROM %i WHERE order_id = %d AND key_hash = %s', Tables::panels(), $order['id'], $order['key_hash'] );
			}
		}
		foreach ( $sent['answers'] as $answer ) {
			Tables::run( 'UPDATE %i SET answer = %s WHERE token = %s', Tables::choices(), wp_json_encode( $answer ), $answer['token'] );
		}
		// While more is to come, what has not been sent may be out of date, so `good_for` is 0 and renews nothing.
		$good_until = $sent['good_for'] ? time() + $sent['good_for'] : ( $sent['after'] ? $last->good_until : 0 );
		Tables::save_contact( array( 'heard_at' => time(), 'good_until' => $good_until ) + array_diff_key( $sent, array_flip( array( 'orders', 'answers' ) ) ) );
		return array( 'result' => 'stored', 'choices' => Tables::unanswered_choices( 25 ) );
	};

	if ( ! $sent['after'] ) {
		Tables::create();
	}
	wc_transaction_query( 'start' );
	try {
		$reply = $store();
		wc_transaction_query( 'commit' );
		return $reply;
	} catch ( \Throwable $e ) {
		wc_transaction_query( 'rollback' );
		Tables::forget_contact(); // The next exchange starts over, and makes any table that has gone.
		throw $e;
	}
};
