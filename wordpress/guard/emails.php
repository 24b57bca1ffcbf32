<?php
namespace WooSidecar\OrderGuard;

use WC_Order;

defined( 'ABSPATH' ) || exit;

/** WooCommerce takes the end of any hold for a new payment, and emails the buyer again. */
final class Emails {
	/** Meta: the id of each email that was sent, and 'paid' if the guard was there to see them from the payment on. */
	private const SEEN = '_woo_sidecar_seen';
	/** By email id, the hook on which a release sends it. */
	private const ON_RELEASE = array(
		'customer_processing_order' => 'woocommerce_order_status_on-hold_to_processing',
		'customer_completed_order'  => 'woocommerce_order_status_completed',
	);

	public static function sent( $succeeded, $id = '', $email = null ): void {
		$order = $email->object ?? null;
		// The test email on the settings page has a made-up order, which has no key.
		if ( false !== $succeeded && isset( self::ON_RELEASE[ $id ] ) && $order instanceof WC_Order && $order->get_order_key( 'edit' ) ) {
			self::remember( $order, $id );
		}
	}

	/** Adds the mark 'paid' to the save that gives the order its paid date. */
	public static function watch_from_payment( WC_Order $order, StoredOrder $stored ): void {
		if ( ! $stored->paid && ! empty( $order->get_changes()['date_paid'] ) ) {
			$order->add_meta_data( self::SEEN, $stored->mark( 'paid' ) );
		}
	}

	/** Runs the write with those emails switched off that this order's buyer has had. */
	public static function without_repeats( WC_Order $order, StoredOrder $stored, callable $write ) {
		$mute     = fn( $enabled, $about = null ) => $about instanceof WC_Order && $about->get_id() === $stored->id ? false : $enabled;
		$repeats  = array_filter( self::ON_RELEASE, fn( $id ) => self::was_sent( $id, $order, $stored ), ARRAY_FILTER_USE_KEY );
		$deferred = array();
		foreach ( $repeats as $id => $hook ) {
			add_filter( "woocommerce_email_enabled_$id", $mute, PHP_INT_MAX, 2 );
			// A deferred email is sent by a later request, which knows nothing of this write.
			if ( self::swap( $hook, 'queue_transactional_email', 'send_transactional_email' ) ) {
				$deferred[] = $hook;
			}
		}
		try {
			return $write();
		} finally {
			foreach ( array_keys( $repeats ) as $id ) {
				remove_filter( "woocommerce_email_enabled_$id", $mute, PHP_INT_MAX );
			}
			foreach ( $deferred as $hook ) {
				self::swap( $hook, 'send_transactional_email', 'queue_transactional_email' );
			}
		}
	}

	/** Writes the mark alone. Saving the order would set off its hooks and webhooks again. */
	private static function remember( WC_Order $order, string $id ): void {
		$stored = StoredOrder::read( $order->get_id() );
		if ( ! $stored || $stored->has_mark( self::SEEN, $id ) ) {
			return;
		}
		$never = fn() => false;
		add_filter( 'woocommerce_orders_table_datastore_should_save_after_meta_change', $never, PHP_INT_MAX );
		try {
			$order->get_data_store()->add_meta( $order, (object) array( 'key' => self::SEEN, 'value' => $stored->mark( $id ) ) );
		} finally {
			remove_filter( 'woocommerce_orders_table_datastore_should_save_after_meta_change', $never, PHP_INT_MAX );
		}
	}

	private static function swap( string $hook, string $old, string $new ): bool {
		return remove_action( $hook, array( 'WC_Emails', $old ) ) && add_action( $hook, array( 'WC_Emails', $new ), 10, 10 );
	}

	private static function was_sent( string $id, WC_Order $order, StoredOrder $stored ): bool {
		$seen = $stored->has_mark( self::SEEN, $id );
		if ( $seen || $stored->has_mark( self::SEEN, 'paid' ) ) {
			return $seen;
		}
		// It was paid before the guard kept marks, so WooCommerce's own traces must do. Downloads are granted, even
		// where there are none, when an order is processing or completed. A draft that was paid in silence told nobody.
		return 'customer_completed_order' === $id
			? (bool) $order->get_date_completed( 'edit' )
			: $order->get_download_permissions_granted( 'edit' ) && $order->get_new_order_email_sent( 'edit' );
	}
}
