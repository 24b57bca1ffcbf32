<?php
/**
 * The one route of the screens. The sidecar brings verdicts and answers. It takes away the choices of staff, and the
 * ids of orders that need a new verdict.
 */

namespace WooSidecar\Screens;

use WooSidecar\OrderGuard\DatabaseError;
use WooSidecar\OrderGuard\Entries;

defined( 'ABSPATH' ) || exit;

require_once __DIR__ . '/tables.php';

final class Exchange {
	private const MOST_ORDERS  = 100;
	private const MOST_CHOICES = 25;

	public static function respond( \WP_REST_Request $request ) {
		$sent  = $request->get_json_params() ?? array();
		$valid = rest_validate_value_from_schema( $sent, self::schema(), 'body' );
		if ( is_wp_error( $valid ) ) {
			return new \WP_Error( 'woo_sidecar_invalid', $valid->get_error_message(), array( 'status' => 400 ) );
		}
		if ( ! $sent['after'] ) {
			Tables::create();
		}
		wc_transaction_query( 'start' );
		try {
			$last  = Tables::contact( true );
			$reply = self::refusal( $sent, $last ) ?? self::store( $sent, $last );
			wc_transaction_query( 'commit' );
		} catch ( \Throwable $e ) {
			wc_transaction_query( 'rollback' );
			Tables::forget_contact(); // The next exchange starts over, and makes any table that has gone.
			throw $e;
		}
		$wants_news = 'stored' === $reply['result'] && isset( $sent['after_entry'] );
		return $wants_news ? $reply + array( 'news' => self::news( (int) $sent['after_entry'] ) ) : $reply;
	}

	private static function schema(): array {
		$required = fn( $type ) => array( 'type' => $type, 'required' => true );
		$object   = fn( $fields ) => array( 'type' => 'object', 'properties' => $fields );
		$list_of  = fn( $types ) => $required( 'array' ) + array( 'maxItems' => self::MOST_ORDERS, 'items' => $object( array_map( $required, $types ) ) );
		return $object( array(
			'sidecar'     => $required( 'string' ),
			'live'        => $required( 'boolean' ),
			'serial'      => $required( 'integer' ),
			'after'       => $required( 'integer' ),
			'good_for'    => $required( 'integer' ),
			'doubt'       => $required( 'string' ),
			'notices'     => $list_of( array( 'text' => 'string', 'url' => 'string', 'label' => 'string' ) ),
			'orders'      => $list_of( array( 'id' => 'integer', 'key_hash' => 'string' ) ),
			'answers'     => $list_of( array( 'token' => 'string', 'taken' => 'boolean', 'text' => 'string' ) ),
			'after_entry' => array( 'type' => array( 'integer', 'null' ) ),
			'stopped'     => array( 'type' => 'boolean' ),
		) );
	}

	private static function refusal( array $sent, ?object $last ): ?array {
		$same = $last && $last->sidecar === $sent['sidecar'];
		// One sidecar has the screens for as long as it is heard from. Only a live one takes them from a test.
		if ( $last && ! $same && time() < $last->good_until && ( $last->live || ! $sent['live'] ) ) {
			return array( 'result' => 'taken' );
		}
		// A request that comes late must not undo a newer one, and a restore on either side needs a new start.
		$serial = $same ? $last->serial : 0;
		return $serial < $sent['after'] || $serial >= $sent['serial'] ? array( 'result' => 'out_of_step', 'serial' => $serial ) : null;
	}

	private static function store( array $sent, ?object $last ): array {
		if ( ! $sent['after'] ) {
			Tables::run( 'DELETE FROM %i', Tables::panels() );
		}
		foreach ( $sent['orders'] as $order ) {
			if ( isset( $order['panel'] ) ) {
				Tables::save_panel( $order['id'], $order['key_hash'], $order['panel'] );
			} else {
				Tables::run( 'DELETE FROM %i WHERE order_id = %d AND key_hash = %s', Tables::panels(), $order['id'], $order['key_hash'] );
			}
		}
		foreach ( $sent['answers'] as $answer ) {
			Tables::run( 'UPDATE %i SET answer = %s WHERE token = %s', Tables::choices(), wp_json_encode( $answer ), $answer['token'] );
		}
		$times = array( 'heard_at' => time(), 'good_until' => self::good_until( $sent, $last ) );
		Tables::save_contact( $times + array_diff_key( $sent, array_flip( array( 'orders', 'answers' ) ) ) );
		return array( 'result' => 'stored', 'choices' => Tables::unanswered_choices( self::MOST_CHOICES ) );
	}

	private static function good_until( array $sent, ?object $last ): int {
		if ( ! empty( $sent['stopped'] ) ) {
			return 0;
		}
		if ( $sent['good_for'] ) {
			return time() + $sent['good_for'];
		}
		// While more is to come, what has not been sent may be out of date, so `good_for` is 0 and renews nothing.
		return $sent['after'] ? $last->good_until : 0;
	}

	/** These are only hints. The sidecar's reconciliation finds the same changes later. */
	private static function news( int $after_entry ): array {
		$news = array( 'outdated' => Tables::take_changed( self::MOST_ORDERS ) );
		try {
			// Beside an older copy of the guard there is no journal.
			return $news + ( class_exists( Entries::class, false ) ? Entries::feed( $after_entry, self::MOST_ORDERS ) : array() );
		} catch ( DatabaseError $e ) {
			return $news;
		}
	}
}
