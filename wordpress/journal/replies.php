<?php
namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

/**
 * Adds `sidecar_journal` to each order in a REST reply, if `_fields` names it.
 *
 * It is `{"entries": [...], "claims": [...]}`, or null if the journal cannot be read.
 */
final class Replies {
	private const FIELD = 'sidecar_journal';

	/** By id, the status of each order in the reply that is being made. */
	private static array $statuses = array();

	/** Leaves a place in one order. In a batch, each item has its own `_fields`. */
	public static function reserve( $response, $order, $request ) {
		if ( in_array( self::FIELD, wp_parse_list( $request['_fields'] ?? '' ), true ) ) {
			self::$statuses[ $order->get_id() ] = $order->get_status( 'edit' );
			$response->data[ self::FIELD ]      = null;
		}
		return $response;
	}

	/** Fills all places at once, so that a page costs as many queries as one order. */
	public static function fill( $response ) {
		list( $statuses, self::$statuses ) = array( self::$statuses, array() );
		if ( ! $statuses || is_wp_error( $response ) ) {
			return $response;
		}
		$response = rest_ensure_response( $response );
		$response->set_data( self::with_journals( $response->get_data(), self::journals( $statuses ) ) );
		return $response;
	}

	/** A reply is one order, a list of orders, or a batch's lists. */
	private static function with_journals( $data, array $journals ) {
		if ( ! is_array( $data ) ) {
			return $data;
		}
		if ( array_key_exists( self::FIELD, $data ) ) {
			return array_replace( $data, array( self::FIELD => $journals[ $data['id'] ] ?? null ) );
		}
		return array_map( fn( $part ) => self::with_journals( $part, $journals ), $data );
	}

	/** Takes the status that the reply shows of each order, by id. Gives no journal at all if a query fails. */
	private static function journals( array $statuses ): array {
		try {
			$entries = self::entries_as_of( $statuses );
			$claims  = Claims::of_orders( array_keys( $statuses ) );
		} catch ( DatabaseError $e ) {
			log_fault( $e );
			return array();
		}
		$journals = array();
		foreach ( array_keys( $statuses ) as $id ) {
			$journals[ $id ] = array( 'entries' => $entries[ $id ], 'claims' => $claims[ $id ] );
		}
		return $journals;
	}

	/**
	 * An order and its entries are not read at one instant. A change that falls between the two would look like one that
	 * the journal had missed. So wait for an entry that is about to be written, and leave out those newer than the reply.
	 */
	private static function entries_as_of( array $statuses ): array {
		$entries   = Entries::of_orders( array_keys( $statuses ) );
		$disagrees = fn( $id ) => $entries[ $id ] && end( $entries[ $id ] )['to'] !== $statuses[ $id ];
		$doubtful  = array_filter( array_keys( $statuses ), $disagrees );
		if ( ! $doubtful ) {
			return $entries;
		}
		Lock::wait_for_writers( $doubtful );
		$entries = Entries::of_orders( $doubtful ) + $entries;
		foreach ( StoredOrder::read_all( $doubtful ) as $id => $stored ) {
			$left_shown_status = array_keys( array_column( $entries[ $id ], 'from' ), $statuses[ $id ], true );
			if ( $stored->status !== $statuses[ $id ] && $left_shown_status ) {
				$entries[ $id ] = array_slice( $entries[ $id ], 0, end( $left_shown_status ) );
			}
		}
		return $entries;
	}
}
