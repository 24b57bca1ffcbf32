<?php
namespace WooSidecar\OrderGuard;

use Automattic\WooCommerce\Utilities\OrderUtil;
use WC_Order;

defined( 'ABSPATH' ) || exit;

/** Makes completions, saves and stock reductions of one order take turns, whoever asks for them. */
final class Writes {
	private const UNPAID = array( 'pending', 'on-hold', 'failed', 'cancelled', 'checkout-draft' );

	/** The order whose REST write knows that it was paid before, and may complete it again. */
	public static int $deliberate = 0;
	/** By order id: the transaction id of a completion that is starting; the status that this request last saved. */
	private static array $starting   = array();
	private static array $own_status = array();
	/** By object id: order objects that were loaded unpaid and then paid by someone else; locks that end at a hook. */
	private static array $overtaken = array();
	private static array $saving    = array();
	private static array $reducing  = array();

	public static function completion_starts( $id, $transaction_id = '' ): void {
		self::$starting[ $id ] = is_scalar( $transaction_id ) ? (string) $transaction_id : '';
	}

	public static function statuses_that_may_complete( $statuses, WC_Order $order ) {
		$id = $order->get_id();
		// Gateways also apply this filter just to read the list.
		if ( ! isset( self::$starting[ $id ] ) ) {
			return $statuses;
		}
		$transaction_id = self::$starting[ $id ];
		unset( self::$starting[ $id ] );

		$lock   = new Lock( $id );
		$stored = StoredOrder::read( $id );
		if ( ! $stored ) {
			return $statuses;
		}
		if ( ! self::is_own( $stored ) || $order->get_status( 'edit' ) !== $stored->status ) {
			self::catch_up( $order, $stored );
		}
		$overtaken = isset( self::$overtaken[ spl_object_id( $order ) ] );
		unset( self::$overtaken[ spl_object_id( $order ) ] );

		if ( ! $order->has_status( $statuses ) || ( $overtaken && '' === $transaction_id ) ) {
			return array();
		}
		if ( self::$deliberate !== $id && $stored->was_completed_by( $transaction_id ) ) {
			$order->add_order_note( esc_html( sprintf( __( 'woo-sidecar guard: payment %s was reported again. It has already completed this order, so the status was left as it is.', 'woo-sidecar-guard' ), $transaction_id ) ) );
			return array();
		}
		$transaction_id = '' === $transaction_id ? (string) $order->get_transaction_id( 'edit' ) : $transaction_id;
		if ( '' !== $transaction_id ) {
			$order->add_meta_data( StoredOrder::COMPLETED_BY, $stored->mark( $transaction_id ) );
		}
		return array_merge( (array) $statuses, array( $lock ) );
	}

	public static function before_save( WC_Order $order ): void {
		$id = $order->get_id();
		// HPOS writes only what changed. Posts storage also rewrites the status, and whatever it believes is missing.
		$contested = array_intersect( array( 'status', 'date_paid', 'transaction_id' ), array_keys( $order->get_changes() ) );
		if ( ! $id ) {
			Changes::creation_starts( $order );
			return;
		}
		if ( ! $contested && OrderUtil::custom_orders_table_usage_is_enabled() ) {
			return;
		}
		$lock   = new Lock( $id );
		$stored = StoredOrder::read( $id );
		if ( $stored && ! self::is_own( $stored ) ) {
			self::catch_up( $order, $stored );
		}
		if ( isset( $order->get_changes()['status'] ) ) {
			self::$own_status[ $id ] = $order->get_status( 'edit' );
		}
		// A status change sends its emails and takes its stock after the save.
		$handed_over = ( function () use ( $lock ) {
			return $this->status_transition && ( $this->status_transition['woo_sidecar_lock'] = $lock );
		} )->call( $order );
		if ( ! $handed_over ) {
			self::$saving[ spl_object_id( $order ) ] = $lock;
		}
		if ( $stored ) {
			Emails::watch_from_payment( $order, $stored );
			Changes::save_starts( $order, $stored );
		}
	}

	public static function after_save( WC_Order $order ): void {
		unset( self::$saving[ spl_object_id( $order ) ] );
		Changes::save_ends( $order );
	}

	/** A save that fails skips its last hook, and leaves an order note instead. */
	public static function after_note( $note_id, WC_Order $order ): void {
		if ( ( new Callers() )->are_inside( 'handle_exception' ) ) {
			self::after_save( $order );
		}
	}

	/** Gateways also take stock themselves, outside any status change. */
	public static function before_stock_reduction( $allowed, WC_Order $order ) {
		if ( $allowed && $order->get_id() ) {
			self::$reducing[ spl_object_id( $order ) ] = new Lock( $order->get_id() );
			foreach ( $order->get_items() as $item ) {
				if ( ! $item->get_meta( '_reduced_stock' ) && wc_get_order_item_meta( $item->get_id(), '_reduced_stock' ) ) {
					$item->read_meta_data( true );
				}
			}
		}
		return $allowed;
	}

	public static function after_stock_reduction( WC_Order $order ): void {
		unset( self::$reducing[ spl_object_id( $order ) ] );
	}

	/** Within one request, plugins rely on saving an older object over a newer one. That is no race. */
	private static function is_own( StoredOrder $stored ): bool {
		return ( self::$own_status[ $stored->id ] ?? null ) === $stored->status;
	}

	/** Brings an object that another request has outrun up to date, and drops the changes that came too late. */
	private static function catch_up( WC_Order $order, StoredOrder $stored ): void {
		$loaded     = $order->get_base_data();
		$newly_paid = $stored->paid && ! $loaded['date_paid'];
		if ( in_array( $loaded['status'], array( '', 'trash' ), true ) || ( $loaded['status'] === $stored->status && ! $newly_paid ) ) {
			return;
		}
		$overtaken = in_array( $loaded['status'], self::UNPAID, true ) && ( $newly_paid || in_array( $stored->status, wc_get_is_paid_statuses(), true ) );
		$wanted    = $order->get_changes()['status'] ?? $stored->status;
		$refused   = $overtaken && $wanted !== $stored->status && in_array( $wanted, array( 'processing', ...self::UNPAID ), true );
		$too_late  = $refused || $wanted === $stored->status ? array( 'status', 'date_completed' ) : array();

		$current = array( 'status' => $stored->status ) + wp_array_slice_assoc(
			( new WC_Order( $stored->id ) )->get_base_data(),
			array( 'date_paid', 'date_completed', 'transaction_id', 'order_stock_reduced', 'new_order_email_sent', 'download_permissions_granted', 'recorded_sales', 'recorded_coupon_usage_counts' )
		);
		if ( $overtaken ) {
			self::$overtaken[ spl_object_id( $order ) ] = $order;
			$too_late = array_merge( $too_late, array_keys( array_filter( wp_array_slice_assoc( $current, array( 'date_paid', 'transaction_id' ) ) ) ) );
		}
		// No public method changes what an order believes is stored, or withdraws a status change.
		( function () use ( $current, $too_late ) {
			$this->data    = array_replace( $this->data, $current );
			$this->changes = array_diff_key( $this->changes, array_flip( $too_late ) );
			if ( ! isset( $this->changes['status'] ) ) {
				$this->status_transition = false;
			} elseif ( $this->status_transition ) {
				$this->status_transition['from'] = $current['status'];
			}
		} )->call( $order );
		if ( $refused ) {
			/* translators: %s is an order status. */
			$order->add_order_note( esc_html( sprintf( __( 'woo-sidecar guard: a change to "%s" was left out, because the order was paid while that change was under way.', 'woo-sidecar-guard' ), wc_get_order_status_name( $wanted ) ) ) );
		}
	}
}
