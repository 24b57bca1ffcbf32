<?php
namespace WooSidecar\OrderGuard;

use Automattic\WooCommerce\Utilities\OrderUtil;
use WC_Order;

defined( 'ABSPATH' ) || exit;

/**
 * Turns changes of status into entries.
 *
 * A change starts under the order's lock, with the status that is stored then. It gets its entry once the database
 * shows the new status. So a save that fails gets none, and a change that was made behind WooCommerce's back is never
 * credited to whoever saves next.
 */
final class Changes {
	/** The changes that have started and have no entry yet. A hook inside one change can start another. */
	private static array $open = array();
	/** By object id: the status that an order had when its save began, before other plugins' hooks ran. */
	private static array $asked = array();

	public static function save_is_asked( WC_Order $order ): void {
		self::$asked[ spl_object_id( $order ) ] = $order->get_status( 'edit' );
	}

	public static function creation_starts( WC_Order $order ): void {
		self::$open[] = (object) array( 'owner' => $order, 'before' => null, 'from' => '', 'to' => null, 'actor' => Actor::now() );
	}

	public static function save_starts( WC_Order $order, StoredOrder $stored ): void {
		$to       = $order->get_status( 'edit' );
		$as_asked = ( self::$asked[ spl_object_id( $order ) ] ?? $to ) === $to;
		self::start( $order, $stored, $to, $as_asked );
	}

	public static function save_ends( WC_Order $order ): void {
		unset( self::$asked[ spl_object_id( $order ) ] );
		self::finish( $order );
	}

	public static function trashing_starts( $id ): void {
		self::start_without_save( "order $id", (int) $id, 'trash' );
	}

	public static function deletion_starts( $id ): void {
		self::start_without_save( "order $id", (int) $id, 'deleted' );
	}

	public static function removal_ends( $id ): void {
		self::finish( "order $id" );
	}

	// On posts storage, WordPress adds, trashes, restores and deletes orders without WooCommerce.

	public static function post_update_starts( $id, $data ): void {
		if ( self::is_order_post( $id ) && get_post_status( $id ) !== $data['post_status'] ) {
			self::start_without_save( "post $id", (int) $id, StoredOrder::plain_status( $data['post_status'] ) );
		}
	}

	public static function post_deletion_starts( $id ): void {
		if ( self::is_order_post( $id ) ) {
			self::start_without_save( "post $id", (int) $id, 'deleted' );
		}
	}

	public static function post_is_stored( $status, $old_status, $post ): void {
		$is_added_by_wordpress = 'new' === $old_status && self::is_order_post( $post ) && ! in_array( '', array_column( self::$open, 'from' ), true );
		if ( $is_added_by_wordpress ) {
			$stored = StoredOrder::read( $post->ID );
			Entries::add( '', $stored->status, $stored, Actor::now() );
		}
		self::finish( "post $post->ID" );
	}

	public static function post_is_deleted( $id ): void {
		self::finish( "post $id" );
	}

	/** After a fatal error in a save, the status may be stored although the save's last hook never ran. */
	public static function request_ends(): void {
		foreach ( array_reverse( self::$open ) as $change ) {
			self::finish( $change->owner );
		}
	}

	private static function is_order_post( $post ): bool {
		return 'shop_order' === get_post_type( $post ) && ! OrderUtil::custom_orders_table_usage_is_enabled();
	}

	private static function start_without_save( string $owner, int $id, string $to ): void {
		if ( self::is_under_way( $id, $to ) ) {
			return;
		}
		$lock   = new Lock( $id );
		$stored = StoredOrder::read( $id );
		if ( $stored ) {
			self::start( $owner, $stored, $to );
		}
	}

	/** The owner is what will finish the change: the order object that is being saved, or a name for a pair of hooks. */
	private static function start( $owner, StoredOrder $stored, string $to, bool $as_asked = true ): void {
		if ( $to === $stored->status || self::is_under_way( $stored->id, $to ) ) {
			return;
		}
		$outer        = self::of_order( $stored->id );
		$actor        = $as_asked ? Actor::now() : new Actor( 'unknown' );
		self::$open[] = (object) array( 'owner' => $owner, 'before' => $stored, 'from' => $stored->status, 'to' => $to, 'actor' => $actor, 'lock' => new Lock( $stored->id ) );
		// An outer change that is already stored must get its entry first.
		foreach ( $outer as $change ) {
			self::record_if_stored( $change, $stored );
		}
	}

	private static function finish( $owner ): void {
		foreach ( array_filter( self::$open, fn( $change ) => $change->owner === $owner ) as $change ) {
			try {
				self::record_if_stored( $change, StoredOrder::read( self::order_id( $change ) ) );
			} finally {
				self::close( $change );
			}
		}
	}

	private static function record_if_stored( object $change, ?StoredOrder $stored ): void {
		$status = $stored->status ?? 'deleted';
		// A new order takes whichever status it is given.
		$is_stored = $change->before ? $status === $change->to : (bool) $stored;
		if ( ! $is_stored || $status === $change->from ) {
			return;
		}
		self::close( $change );
		foreach ( self::of_order( self::order_id( $change ) ) as $other ) {
			$other->from = $status;
		}
		Entries::add( $change->from, $status, $stored ?? $change->before, $change->actor );
	}

	private static function close( object $change ): void {
		self::$open = array_filter( self::$open, fn( $other ) => $other !== $change );
	}

	private static function is_under_way( int $id, string $to ): bool {
		return in_array( $to, array_column( self::of_order( $id ), 'to' ), true );
	}

	private static function of_order( int $id ): array {
		return array_filter( self::$open, fn( $change ) => self::order_id( $change ) === $id );
	}

	private static function order_id( object $change ): int {
		return $change->before ? $change->before->id : $change->owner->get_id();
	}
}
