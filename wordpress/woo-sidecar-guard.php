<?php
/**
 * Plugin Name: woo-sidecar guard
 * Description: Lets a payment complete an order at most once, lets woo-sidecar change an order only if it is still as expected, and shows its verdicts on the order screens. No settings.
 * Version: 1.2.0
 * Requires at least: 6.5
 * Requires PHP: 7.4
 * Requires Plugins: woocommerce
 */

// Not WooSidecar\Guard: version 1.0.0 declares its classes there even when it stands aside.
namespace WooSidecar\OrderGuard;

use Automattic\WooCommerce\Caches\OrderCache;
use Automattic\WooCommerce\Internal\DataStores\Orders\OrdersTableDataStore;
use Automattic\WooCommerce\Internal\DataStores\Orders\OrdersTableDataStoreMeta;
use Automattic\WooCommerce\Utilities\FeaturesUtil;
use Automattic\WooCommerce\Utilities\OrderUtil;
use WC_Order;
use WP_Error;
use WP_REST_Request;

// The screens come with the zip, and work beside whichever copy guards the shop. Their code is read only for a page
// of wp-admin and for their own route, so no fault in it reaches a checkout. admin-ajax.php has no `admin_menu`.
if ( defined( 'ABSPATH' ) && ! defined( 'WooSidecar\SCREENS' ) && is_dir( __DIR__ . '/woo-sidecar-screens' ) ) {
	define( 'WooSidecar\SCREENS', __DIR__ . '/woo-sidecar-screens' );
	add_action( 'woocommerce_init', function () {
		$run = function ( string $file, ...$arguments ) {
			try {
				return ( include \WooSidecar\SCREENS . "/$file" )( ...$arguments );
			} catch ( \Throwable $e ) {
				wc_get_logger()->error( "$file: {$e->getMessage()}", array( 'source' => 'woo-sidecar-guard' ) );
				return new WP_Error( 'woo_sidecar_screens_failed', 'The screens failed. See the log woo-sidecar-guard.' );
			}
		};
		add_action( 'admin_menu', fn() => $run( 'admin.php' ) );
		add_action( 'rest_api_init', fn() => register_rest_route( 'wc/v3', '/sidecar/screens', array(
			'methods'             => 'POST',
			'permission_callback' => fn() => current_user_can( 'manage_woocommerce' ),
			'callback'            => fn( $request ) => $run( 'exchange.php', $request ),
		) ) );
		add_filter( 'rest_post_dispatch', function ( $response, $server, $request ) {
			if ( $response instanceof \WP_HTTP_Response && preg_match( '#^/wc/v3(/|$)#i', $request->get_route() ) ) {
				$response->header( 'Woo-Sidecar-Screens', '1' );
			}
			return $response;
		}, 10, 3 );
	} );
}

// A second copy, say in mu-plugins, stands aside. Every version looks for this constant, so its name must stay.
if ( ! defined( 'ABSPATH' ) || defined( 'WooSidecar\Guard\VERSION' ) ) {
	return;
}

const VERSION      = '1.2.0';
const WAIT_SECONDS = 5;
const COMPLETED_BY = '_woo_sidecar_completed_by';
const PAID_TOTAL   = '_woo_sidecar_paid_total';
const SEEN         = '_woo_sidecar_seen';
const TIMED_OUT    = '_woo_sidecar_timed_out';
const UNPAID       = array( 'pending', 'on-hold', 'failed', 'cancelled', 'checkout-draft' );

define( 'WooSidecar\Guard\VERSION', VERSION );

// PHP declares top-level classes and functions before the return above can run. Keep them all inside this block.
if ( ! class_exists( Hold::class, false ) ) :

/**
 * A hold on an order's database lock, for as long as this object lives.
 *
 * WooCommerce has no hook that runs however a completion or a status change ends. So a hold is handed to one of
 * their local variables, and PHP releases it when they return or throw.
 */
final class Hold {
	private static array $holders   = array();
	private static array $locked    = array();
	private static array $timed_out = array();
	private int $id                 = 0;

	public function __construct( int $id, bool $can_retry = false ) {
		$this->id             = $id;
		self::$holders[ $id ] = ( self::$holders[ $id ] ?? 0 ) + 1;
		if ( self::$holders[ $id ] > 1 ) {
			return;
		}
		// Waits must not add up: a checkout saves its order many times, and a batch names many orders.
		$waited = $can_retry ? self::$timed_out : isset( self::$timed_out[ $id ] );
		$answer = self::ask( 'SELECT GET_LOCK(%s, %d)', self::name( $id ), $waited ? 0 : WAIT_SECONDS );
		if ( '0' === $answer ) {
			self::$timed_out[ $id ] = true;
		} else {
			unset( self::$timed_out[ $id ] );
		}
		self::$locked[ $id ] = '1' === $answer;
		Stored::forget_cached( $id );
	}

	public function __destruct() {
		if ( ! $this->id || --self::$holders[ $this->id ] ) {
			return;
		}
		if ( self::$locked[ $this->id ] ) {
			self::ask( 'SELECT RELEASE_LOCK(%s)', self::name( $this->id ) );
		}
		unset( self::$holders[ $this->id ], self::$locked[ $this->id ] );
	}

	// Other plugins' hooks see a hold among WooCommerce's values, and may print or store it.
	public function __toString(): string {
		return 'woo-sidecar-guard';
	}

	public function __sleep(): array {
		return array();
	}

	public function is_busy(): bool {
		return isset( self::$timed_out[ $this->id ] );
	}

	/** Some databases refuse locks, some pretend, and some keep only one per connection. */
	public static function available(): bool {
		$names = array( self::name( 'a' . wp_rand() ), self::name( 'b' . wp_rand() ) );
		self::ask( 'SELECT GET_LOCK(%s, 0), GET_LOCK(%s, 0)', ...$names );
		$kept = self::ask( 'SELECT IS_USED_LOCK(%s) = CONNECTION_ID()', $names[0] );
		self::ask( 'SELECT RELEASE_LOCK(%s), RELEASE_LOCK(%s)', ...$names );
		return '1' === $kept;
	}

	/** Lock names are shared by every site on a database server. */
	private static function name( $id ): string {
		global $wpdb;
		return 'woo-sidecar:' . md5( DB_NAME . '.' . $wpdb->prefix ) . ":$id";
	}

	private static function ask( string $sql, ...$values ): ?string {
		global $wpdb;
		if ( ! $wpdb ) {
			return null; // PHP is shutting down, and the connection's locks go with it.
		}
		$suppressed = $wpdb->suppress_errors();
		try {
			return $wpdb->get_var( $wpdb->prepare( $sql, ...$values ) );
		} catch ( \Throwable $e ) {
			return null;
		} finally {
			$wpdb->suppress_errors( $suppressed );
		}
	}
}

/** An order as the database has it. Read with SQL, because any reader can put an old copy back into a shared cache. */
final class Stored {
	public int $id;
	public string $status;
	public bool $paid;

	public static function read( int $id ): ?self {
		global $wpdb;
		$sql = OrderUtil::custom_orders_table_usage_is_enabled()
			? "SELECT status, date_paid_gmt AS paid FROM {$wpdb->prefix}wc_orders o
				LEFT JOIN {$wpdb->prefix}wc_order_operational_data ON order_id = o.id WHERE o.id = %d"
			: "SELECT post_status AS status, meta_value AS paid FROM $wpdb->posts
				LEFT JOIN $wpdb->postmeta ON post_id = ID AND meta_key = '_date_paid' WHERE ID = %d";
		$row = $wpdb->get_row( $wpdb->prepare( $sql, $id ) );
		if ( ! $row ) {
			return null;
		}
		$stored         = new self();
		$stored->id     = $id;
		$stored->status = preg_replace( '/^wc-/', '', (string) $row->status );
		$stored->paid   = ! empty( $row->paid );
		return $stored;
	}

	/** With the order's id, because meta gets copied to renewals and duplicates. */
	public function mark( string $what ): string {
		return "$this->id:$what";
	}

	public function was_completed_by( string $transaction_id ): bool {
		return $this->paid && '' !== $transaction_id && in_array( $this->mark( $transaction_id ), $this->meta( COMPLETED_BY ), true );
	}

	/** Whether the guard saw this happen to this very order: 'paid', or the id of an email that was sent. */
	public function saw( string $event ): bool {
		return in_array( $this->mark( $event ), $this->meta( SEEN ), true );
	}

	/** Writes the mark alone. Saving the order would set off its hooks and webhooks again. */
	public static function remember( WC_Order $order, string $event ): void {
		$stored = self::read( $order->get_id() );
		if ( ! $stored || $stored->saw( $event ) ) {
			return;
		}
		$never = fn() => false;
		add_filter( 'woocommerce_orders_table_datastore_should_save_after_meta_change', $never, PHP_INT_MAX );
		try {
			$order->get_data_store()->add_meta( $order, (object) array( 'key' => SEEN, 'value' => $stored->mark( $event ) ) );
		} finally {
			remove_filter( 'woocommerce_orders_table_datastore_should_save_after_meta_change', $never, PHP_INT_MAX );
		}
	}

	public function meta( string $key ): array {
		global $wpdb;
		return $wpdb->get_col( 'SELECT meta_value FROM ' . $this->meta_rows( $key ) );
	}

	public function delete_meta( string $key ): void {
		global $wpdb;
		$wpdb->query( 'DELETE FROM ' . $this->meta_rows( $key ) );
	}

	private function meta_rows( string $key ): string {
		global $wpdb;
		$rows = OrderUtil::custom_orders_table_usage_is_enabled() ? "{$wpdb->prefix}wc_orders_meta WHERE order_id" : "$wpdb->postmeta WHERE post_id";
		return $wpdb->prepare( "$rows = %d AND meta_key = %s", $this->id, $key );
	}

	/** The total and the currency. */
	public function price(): array {
		global $wpdb;
		return OrderUtil::custom_orders_table_usage_is_enabled()
			? $wpdb->get_row( $wpdb->prepare( "SELECT total_amount, currency FROM {$wpdb->prefix}wc_orders WHERE id = %d", $this->id ), ARRAY_N )
			: array( $this->meta( '_order_total' )[0] ?? null, $this->meta( '_order_currency' )[0] ?? null );
	}

	/** Drops what was cached before the lock: WooCommerce decides from it what to write, and whether to take stock. */
	public static function forget_cached( int $id ): void {
		global $wpdb;
		wp_cache_delete( $id, 'posts' );
		wp_cache_delete( $id, 'post_meta' );
		wp_cache_delete( "order-items-$id", 'orders' );
		\WC_Cache_Helper::invalidate_cache_group( 'orders' );
		foreach ( $wpdb->get_col( $wpdb->prepare( "SELECT order_item_id FROM {$wpdb->prefix}woocommerce_order_items WHERE order_id = %d", $id ) ) as $item_id ) {
			wp_cache_delete( $item_id, 'order_item_meta' );
			wp_cache_delete( \WC_Data::generate_meta_cache_key( $item_id, 'order-items' ), 'order-items' );
		}
		if ( OrderUtil::custom_orders_table_usage_is_enabled() ) {
			wc_get_container()->get( OrderCache::class )->remove( $id );
			foreach ( array( OrdersTableDataStore::class, OrdersTableDataStoreMeta::class ) as $store ) {
				if ( method_exists( $store, 'clear_cached_data' ) ) {
					wc_get_container()->get( $store )->clear_cached_data( array( $id ) );
				}
			}
		}
	}
}

/** What an order cost when it was paid. It is written by the save that is under way. */
final class PaidTotal {
	/** By object id: orders that are being created paid, and have no id for their mark yet. */
	private static array $unmarked = array();

	/** A first paid date is left to the save. A payment without an id may be the old one again. */
	public static function at_completion( WC_Order $order, Stored $stored, string $transaction_id ): void {
		if ( $stored->paid && ( ! $stored->saw( 'paid' ) || ( '' !== $transaction_id && ! $stored->was_completed_by( $transaction_id ) ) ) ) {
			self::record( $order, $stored );
		}
	}

	public static function before_save( WC_Order $order, ?Stored $stored ): void {
		$changes = $order->get_changes();
		if ( ! $stored || ! $stored->paid ) {
			$due = ! empty( $changes['date_paid'] );
		} else {
			// A copy that came with a paid date gets no first one, so its status has to tell.
			$paid = wc_get_is_paid_statuses();
			$due  = in_array( $changes['status'] ?? '', $paid, true ) && ! in_array( $stored->status, $paid, true )
				&& ! $stored->saw( 'paid' ) && $stored->meta( PAID_TOTAL );
		}
		if ( $due ) {
			self::record( $order, $stored );
		}
	}

	public static function after_save( WC_Order $order ): void {
		if ( isset( self::$unmarked[ spl_object_id( $order ) ] ) ) {
			unset( self::$unmarked[ spl_object_id( $order ) ] );
			Stored::remember( $order, 'paid' );
		}
	}

	private static function record( WC_Order $order, ?Stored $stored ): void {
		// Staff may have edited the order since this request loaded it.
		list( $total, $currency ) = $stored ? $stored->price() : array( null, null );
		$total                    = $order->get_changes()['total'] ?? $total ?? $order->get_total( 'edit' );
		$currency                 = $order->get_changes()['currency'] ?? $currency ?? $order->get_currency( 'edit' );
		if ( ! $stored ) {
			self::$unmarked[ spl_object_id( $order ) ] = $order;
		} else {
			// The object may not know of a value that was copied in since, and the first value is the one that is read.
			$stored->delete_meta( PAID_TOTAL );
			if ( ! $stored->saw( 'paid' ) ) {
				$order->add_meta_data( SEEN, $stored->mark( 'paid' ) );
			}
		}
		$order->add_meta_data( PAID_TOTAL, wc_format_decimal( (float) $total, wc_get_price_decimals() ) . " $currency", true );
	}
}

/** Marks an order for as long as its cancellation is the unpaid-order timer's. Its note says so too, but in the shop's language. */
final class Timer {
	/** The very object that the timer is about to cancel. */
	private static ?WC_Order $due = null;

	public static function asks( $cancel, $order = null ) {
		self::$due = $cancel && doing_action( 'woocommerce_cancel_unpaid_orders' ) ? $order : null;
		return $cancel;
	}

	public static function before_save( WC_Order $order, Stored $stored ): void {
		$status = $order->get_changes()['status'] ?? $stored->status;
		if ( $status === $stored->status || ! in_array( 'cancelled', array( $status, $stored->status ), true ) ) {
			return;
		}
		// The object may have been loaded before the mark was made.
		$stored->delete_meta( TIMED_OUT );
		$order->delete_meta_data( TIMED_OUT );
		if ( self::$due === $order && 'pending' === $stored->status ) {
			self::$due = null;
			$order->add_meta_data( TIMED_OUT, (string) $stored->id );
		}
	}
}

/** WooCommerce takes the end of any hold for a new payment, and emails the buyer again. */
final class Emails {
	/** By email id, the hook on which a release sends it. */
	private const ON_RELEASE = array(
		'customer_processing_order' => 'woocommerce_order_status_on-hold_to_processing',
		'customer_completed_order'  => 'woocommerce_order_status_completed',
	);

	public static function sent( $succeeded, $id = '', $email = null ): void {
		$order = $email->object ?? null;
		// The test email on the settings page has a made-up order, which has no key.
		if ( false !== $succeeded && isset( self::ON_RELEASE[ $id ] ) && $order instanceof WC_Order && $order->get_order_key( 'edit' ) ) {
			Stored::remember( $order, $id );
		}
	}

	/** Runs the write with those emails switched off that this order's buyer has had. */
	public static function without_repeats( WC_Order $order, Stored $stored, callable $write ) {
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

	private static function swap( string $hook, string $old, string $new ): bool {
		return remove_action( $hook, array( 'WC_Emails', $old ) ) && add_action( $hook, array( 'WC_Emails', $new ), 10, 10 );
	}

	private static function was_sent( string $id, WC_Order $order, Stored $stored ): bool {
		$seen = $stored->saw( $id );
		if ( $seen || $stored->saw( 'paid' ) ) {
			return $seen;
		}
		// It was paid before the guard kept marks, so WooCommerce's own traces must do. Downloads are granted, even
		// where there are none, when an order is processing or completed. A draft that was paid in silence told nobody.
		return 'customer_completed_order' === $id
			? (bool) $order->get_date_completed( 'edit' )
			: $order->get_download_permissions_granted( 'edit' ) && $order->get_new_order_email_sent( 'edit' );
	}
}

/** Makes completions, saves and stock reductions of one order take turns, whoever asks for them. */
final class Writes {
	/** The order whose REST write knows that it was paid before, and may complete it again. */
	public static int $deliberate = 0;
	/** By order id: the transaction id of a completion that is starting; the status that this request last saved. */
	private static array $starting   = array();
	private static array $own_status = array();
	/** By object id: order objects that were loaded unpaid and then paid by someone else; holds that end at a hook. */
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

		$hold   = new Hold( $id );
		$stored = Stored::read( $id );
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
			$order->add_order_note( esc_html( "woo-sidecar guard: payment $transaction_id was reported again. It has already completed this order, so the status was left as it is." ) );
			return array();
		}
		$transaction_id = '' === $transaction_id ? (string) $order->get_transaction_id( 'edit' ) : $transaction_id;
		PaidTotal::at_completion( $order, $stored, $transaction_id );
		if ( '' !== $transaction_id ) {
			$order->add_meta_data( COMPLETED_BY, $stored->mark( $transaction_id ) );
		}
		return array_merge( (array) $statuses, array( $hold ) );
	}

	public static function before_save( WC_Order $order ): void {
		$id = $order->get_id();
		// HPOS writes only what changed. Posts storage also rewrites the status, and whatever it believes is missing.
		$contested = array_intersect( array( 'status', 'date_paid', 'transaction_id' ), array_keys( $order->get_changes() ) );
		if ( ! $id ) {
			PaidTotal::before_save( $order, null );
			return;
		}
		if ( ! $contested && OrderUtil::custom_orders_table_usage_is_enabled() ) {
			return;
		}
		$hold   = new Hold( $id );
		$stored = Stored::read( $id );
		if ( $stored && ! self::is_own( $stored ) ) {
			self::catch_up( $order, $stored );
		}
		if ( isset( $order->get_changes()['status'] ) ) {
			self::$own_status[ $id ] = $order->get_status( 'edit' );
		}
		// A status change sends its emails and takes its stock after the save.
		$handed_over = ( function () use ( $hold ) {
			return $this->status_transition && ( $this->status_transition['woo_sidecar_hold'] = $hold );
		} )->call( $order );
		if ( ! $handed_over ) {
			self::$saving[ spl_object_id( $order ) ] = $hold;
		}
		if ( $stored ) {
			PaidTotal::before_save( $order, $stored );
			Timer::before_save( $order, $stored );
		}
	}

	public static function after_save( WC_Order $order ): void {
		unset( self::$saving[ spl_object_id( $order ) ] );
		PaidTotal::after_save( $order );
	}

	/** A save that fails skips its last hook, and leaves an order note instead. */
	public static function after_note( $note_id, WC_Order $order ): void {
		self::after_save( $order );
	}

	/** Gateways also take stock themselves, outside any status change. */
	public static function before_stock_reduction( $allowed, WC_Order $order ) {
		if ( $allowed && $order->get_id() ) {
			self::$reducing[ spl_object_id( $order ) ] = new Hold( $order->get_id() );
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
	private static function is_own( Stored $stored ): bool {
		return ( self::$own_status[ $stored->id ] ?? null ) === $stored->status;
	}

	/** Brings an object that another request has outrun up to date, and drops the changes that came too late. */
	private static function catch_up( WC_Order $order, Stored $stored ): void {
		$loaded     = $order->get_base_data();
		$newly_paid = $stored->paid && ! $loaded['date_paid'];
		if ( in_array( $loaded['status'], array( '', 'trash' ), true ) || ( $loaded['status'] === $stored->status && ! $newly_paid ) ) {
			return;
		}
		$overtaken = in_array( $loaded['status'], UNPAID, true ) && ( $newly_paid || in_array( $stored->status, wc_get_is_paid_statuses(), true ) );
		$wanted    = $order->get_changes()['status'] ?? $stored->status;
		$refused   = $overtaken && $wanted !== $stored->status && in_array( $wanted, array( 'processing', ...UNPAID ), true );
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
			$order->add_order_note( esc_html( sprintf( 'woo-sidecar guard: a change to "%s" was left out, because the order was paid while that change was under way.', wc_get_order_status_name( $wanted ) ) ) );
		}
	}
}

/** Only a table of Viva.com's plugin tells this shop's checkouts from those that a copy of the shop has made since. */
final class Viva {
	public const ROUTE   = '/wc_vivacom_smart/v1/payments_methods_endpoint';
	public const IGNORED = array( 'status_message' => 'Success' ); // as the plugin answers for a checkout that it does not know
	private const FIELD  = 'sidecar_checkouts';

	public static function order_of( $order_code ): ?WC_Order {
		$id    = is_scalar( $order_code ) ? self::select( 'woocommerce_order_id', 'vivacom_order_code', (string) $order_code ) : array();
		$order = $id ? wc_get_order( (int) $id[0] ) : null;
		return $order instanceof WC_Order ? $order : null;
	}

	/** Each order costs a query, so this is only for a caller who asks, and not for an order that a payment has settled. */
	public static function show_checkouts( $response, $order, $request ) {
		$settled = $order->get_date_paid( 'edit' ) && $order->get_transaction_id( 'edit' );
		if ( ! $settled && in_array( self::FIELD, wp_parse_list( $request['_fields'] ?? '' ), true ) ) {
			$codes                         = self::select( 'vivacom_order_code', 'woocommerce_order_id', (string) $order->get_id() );
			$response->data[ self::FIELD ] = array_map( fn( $code ) => "viva:$code", $codes );
		}
		return $response;
	}

	private static function select( string $column, string $by, string $value ): array {
		global $wpdb;
		if ( ! class_exists( 'WC_Vivacom_Smart_Helpers', false ) ) {
			return array();
		}
		return $wpdb->get_col( $wpdb->prepare( "SELECT $column FROM {$wpdb->prefix}viva_com_smart_wc_checkout_orders WHERE $by = %s ORDER BY date_add DESC", $value ) );
	}
}

/** PayPal's plugin refunds or cancels the order that an event names, whichever payment the event is about. */
final class PayPal {
	public const ROUTE   = '/paypal/v1/incoming';
	public const HANDLED = array( 'success' => true );

	/** True only where the order's own payment is known, and is another. Then the order gets a note instead. */
	public static function undoes_another_payment( WP_REST_Request $request ): bool {
		$resource = (array) $request['resource'];
		$payment  = self::undone( (string) $request['event_type'], $resource );
		$order    = $payment && is_numeric( $resource['custom_id'] ?? null ) ? wc_get_order( $resource['custom_id'] ) : null;
		$stored   = $order instanceof WC_Order ? Stored::read( $order->get_id() ) : null;
		if ( ! $stored || ! $stored->paid || $stored->was_completed_by( $payment ) ) {
			return false;
		}
		// An authorisation can have several captures, and the plugin writes a refund's id over the transaction id.
		$own      = (string) $order->get_transaction_id( 'edit' );
		$replaced = in_array( $own, (array) $order->get_meta( '_ppcp_refunds' ), true );
		$unknown  = '' === $own || ( $replaced && ! $order->get_meta( COMPLETED_BY ) );
		if ( $unknown || $own === $payment || 'AUTHORIZE' === strtoupper( (string) $order->get_meta( '_ppcp_paypal_intent' ) ) ) {
			return false;
		}
		$order->add_order_note( "PayPal payment $payment was refunded, reversed or cancelled. Another payment paid this order, so the order was left as it is." );
		return true;
	}

	/** The id of the capture or authorisation that the event takes back, or ''. */
	private static function undone( string $type, array $resource ): string {
		$id = '';
		if ( in_array( $type, array( 'PAYMENT.CAPTURE.REFUNDED', 'PAYMENT.CAPTURE.REVERSED' ), true ) ) {
			$up = array_column( (array) ( $resource['links'] ?? array() ), 'href', 'rel' )['up'] ?? '';
			$id = is_string( $up ) && false !== strpos( $up, '/captures/' ) ? basename( $up ) : '';
		} elseif ( in_array( $type, array( 'PAYMENT.CAPTURE.DENIED', 'PAYMENT.AUTHORIZATION.VOIDED' ), true ) ) {
			$id = $resource['id'] ?? '';
		}
		return is_string( $id ) && ctype_alnum( $id ) ? $id : '';
	}
}

/** After any REST write to an order that it has split, Dokan deletes the sub-orders and makes new ones. */
final class SubOrders {
	private const HOOK = 'woocommerce_rest_insert_shop_order_object';

	public static function kept( WC_Order $order, callable $write ) {
		$splitters = $order->get_meta( 'has_sub_order' ) ? self::splitters() : array();
		foreach ( $splitters as list( $callback, $priority ) ) {
			remove_action( self::HOOK, $callback, $priority );
		}
		try {
			return $write();
		} finally {
			foreach ( $splitters as $splitter ) {
				add_action( self::HOOK, ...$splitter );
			}
		}
	}

	private static function splitters(): array {
		$found = array();
		foreach ( $GLOBALS['wp_filter'][ self::HOOK ]->callbacks ?? array() as $priority => $listeners ) {
			foreach ( $listeners as list( 'function' => $callback, 'accepted_args' => $arguments ) ) {
				if ( is_array( $callback ) && $callback[0] instanceof \WeDevs\Dokan\REST\OrderController ) {
					$found[] = array( $callback, $priority, $arguments );
				}
			}
		}
		return $found;
	}
}

/**
 * Conditional writes through the REST API.
 *
 * Every /wc/v3/ reply has the header `Woo-Sidecar-Guard: VERSION`, followed by `; locks=no` if there are no locks.
 * An order update, an `update` item of a batch, or a new refund record may carry this, with each key optional:
 *
 *     "sidecar_expects": {"order_key": "wc_order_x", "status": "pending", "paid": false,
 *                         "total": "20.00", "currency": "EUR", "refunded": "0", "transaction_id": ""}
 *
 * `paid` says whether the order has a paid date, and `refunded` is the positive sum of its refund records. A write that
 * expects `"paid": true` may complete the order again with the same transaction id. A refusal writes nothing, and in
 * a batch fails only its own item:
 *
 *     409 woo_sidecar_conflict  An expectation does not hold, or `set_paid` repeats a payment that completed the order.
 *     409 woo_sidecar_busy      Another request kept the lock for 5 seconds.
 *     400 woo_sidecar_invalid   An unknown key, or a value of the wrong type.
 *
 * A webhook to Viva.com's plugin may carry it too. That route takes no API key, so `order_key` must be right and `paid`
 * may not be true, or the webhook is ignored with a 200. Naming `sidecar_checkouts` in `_fields` gives that plugin's
 * checkouts, as ["viva:ORDER_CODE"], for each order that lacks a paid date or a transaction id.
 */
final class Rest {
	public static function announce( $response, $server, $request ) {
		if ( $response instanceof \WP_HTTP_Response && preg_match( '#^/wc/v3(/|$)#i', $request->get_route() ) ) {
			$response->header( 'Woo-Sidecar-Guard', VERSION . ( Hold::available() ? '' : '; locks=no' ) );
		}
		return $response;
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

	private static function checked( int $id, $body, callable $write ) {
		$expects = $body['sidecar_expects'] ?? array();
		if ( ! self::is_well_formed( $expects ) ) {
			return new WP_Error( 'woo_sidecar_invalid', 'sidecar_expects takes order_key, status, currency and transaction_id as text, total and refunded as numbers, and paid as true or false.', array( 'status' => 400 ) );
		}
		$hold = new Hold( $id, isset( $body['sidecar_expects'] ) );
		if ( $hold->is_busy() && isset( $body['sidecar_expects'] ) ) {
			return new WP_Error( 'woo_sidecar_busy', "Order $id is being changed by another request. Nothing was written.", array( 'status' => 409 ) );
		}
		$stored = Stored::read( $id );
		$order  = $stored ? wc_get_order( $id ) : null;
		if ( ! $order instanceof WC_Order ) {
			return $write(); // WooCommerce has its own answer for this.
		}
		$deliberate = $expects['paid'] ?? false;
		$differing  = self::differing( $expects, $order, $stored );
		if ( $differing ) {
			return self::conflict( "Order $id is no longer as expected (" . implode( ', ', $differing ) . ').' );
		}
		// The status would be saved and the repeated completion refused, which would leave a paid order unpaid.
		$reopens = ! empty( $body['set_paid'] ) && in_array( $body['status'] ?? $stored->status, array( 'pending', 'failed' ), true );
		if ( $reopens && ! $deliberate && is_scalar( $body['transaction_id'] ?? null ) && $stored->was_completed_by( (string) $body['transaction_id'] ) ) {
			return self::conflict( "This payment has already completed order $id." );
		}
		$releases = isset( $body['sidecar_expects'] ) && $stored->paid && 'on-hold' === $stored->status
			&& in_array( $body['status'] ?? '', array( 'processing', 'completed' ), true );

		if ( isset( $body['sidecar_expects'] ) ) {
			$write = fn() => SubOrders::kept( $order, $write );
		}
		Writes::$deliberate = $deliberate ? $id : 0;
		try {
			return rest_ensure_response( $releases ? Emails::without_repeats( $order, $stored, $write ) : $write() );
		} finally {
			Writes::$deliberate = 0;
		}
	}

	private static function conflict( string $reason ): WP_Error {
		return new WP_Error( 'woo_sidecar_conflict', "$reason Nothing was written.", array( 'status' => 409 ) );
	}

	/** An expectation that cannot be checked is refused, never skipped. */
	private static function is_well_formed( $expects ): bool {
		$kinds = array( 'paid' => 'is_bool', 'total' => 'is_numeric', 'refunded' => 'is_numeric' )
			+ array_fill_keys( array( 'order_key', 'status', 'currency', 'transaction_id' ), 'is_string' );
		return is_array( $expects )
			&& ! array_filter( $expects, fn( $value, $key ) => ! isset( $kinds[ $key ] ) || ! $kinds[ $key ]( $value ), ARRAY_FILTER_USE_BOTH );
	}

	private static function differing( array $expects, WC_Order $order, Stored $stored ): array {
		$actual = array(
			'order_key'      => (string) $order->get_order_key( 'edit' ),
			'status'         => $stored->status,
			'paid'           => $stored->paid,
			'currency'       => (string) $order->get_currency( 'edit' ),
			'transaction_id' => (string) $order->get_transaction_id( 'edit' ),
			'total'          => (float) $order->get_total( 'edit' ),
			'refunded'       => (float) $order->get_total_refunded(),
		);
		$differs = function ( $value, $key ) use ( $actual ) {
			$is = $actual[ $key ];
			// The REST API shows amounts rounded to the shop's decimals, unless it is asked for more.
			return is_float( $is ) ? min( abs( $is - $value ), abs( round( $is, wc_get_price_decimals() ) - $value ) ) > 1e-6 : $is !== $value;
		};
		return array_keys( array_filter( $expects, $differs, ARRAY_FILTER_USE_BOTH ) );
	}
}

endif;

add_action( 'before_woocommerce_init', function () {
	if ( ! class_exists( OrderCache::class ) ) {
		return; // Too old a WooCommerce: no guard, and no header that promises one.
	}
	// WooCommerce knows no must-use plugins, and logs an error when one declares itself.
	if ( realpath( WPMU_PLUGIN_DIR ) !== __DIR__ ) {
		FeaturesUtil::declare_compatibility( 'custom_order_tables', __FILE__ );
	}
	add_filter( 'rest_post_dispatch', array( Rest::class, 'announce' ), 10, 3 );
	add_filter( 'rest_dispatch_request', array( Rest::class, 'dispatch' ), PHP_INT_MAX, 4 );

	$hooks = array(
		'woocommerce_pre_payment_complete'                      => 'completion_starts',
		'woocommerce_valid_order_statuses_for_payment_complete' => 'statuses_that_may_complete',
		'woocommerce_before_order_object_save'                  => 'before_save',
		'woocommerce_after_order_object_save'                   => 'after_save',
		'woocommerce_order_note_added'                          => 'after_note',
		'woocommerce_can_reduce_order_stock'                    => 'before_stock_reduction',
		'woocommerce_reduce_order_stock'                        => 'after_stock_reduction',
	);
	$callbacks = array_map( fn( $method ) => array( Writes::class, $method ), $hooks ) + array(
		'woocommerce_email_sent'                     => array( Emails::class, 'sent' ),
		'woocommerce_cancel_unpaid_order'            => array( Timer::class, 'asks' ),
		'woocommerce_rest_prepare_shop_order_object' => array( Viva::class, 'show_checkouts' ),
	);
	foreach ( $callbacks as $hook => $callback ) {
		// These run last, and inside checkouts: if one fails, WooCommerce goes on as it would without the guard.
		add_filter( $hook, function ( ...$args ) use ( $callback ) {
			try {
				return $callback( ...$args );
			} catch ( \Throwable $e ) {
				wc_get_logger()->error( "$callback[1]: {$e->getMessage()}", array( 'source' => 'woo-sidecar-guard' ) );
				return $args[0];
			}
		}, PHP_INT_MAX, 3 );
	}
} );
