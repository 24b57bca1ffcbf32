<?php
namespace WooSidecar\OrderGuard;

use Automattic\WooCommerce\Caches\OrderCache;
use Automattic\WooCommerce\Internal\DataStores\Orders\OrdersTableDataStore;
use Automattic\WooCommerce\Internal\DataStores\Orders\OrdersTableDataStoreMeta;
use Automattic\WooCommerce\Utilities\OrderUtil;

defined( 'ABSPATH' ) || exit;

/** An order as the database has it. Read with SQL, because any reader can put an old copy back into a shared cache. */
final class StoredOrder {
	/** Meta: each transaction id that has completed the order. */
	public const COMPLETED_BY = '_woo_sidecar_completed_by';

	public int $id;
	/** Without `wc-`. */
	public string $status;
	/** Whether it has a paid date. */
	public bool $paid;
	/** Rounded as the REST API shows it. */
	public string $total;
	public string $currency;

	public static function read( int $id ): ?self {
		return self::read_all( array( $id ) )[ $id ] ?? null;
	}

	/** Those of the orders that exist, by id. */
	public static function read_all( array $ids ): array {
		global $wpdb;
		$meta = fn( $key ) => "(SELECT meta_value FROM $wpdb->postmeta WHERE post_id = o.ID AND meta_key = '$key' ORDER BY meta_id LIMIT 1)";
		$sql  = OrderUtil::custom_orders_table_usage_is_enabled()
			? "SELECT o.id, status, date_paid_gmt AS paid, total_amount AS total, currency
				FROM {$wpdb->prefix}wc_orders o LEFT JOIN {$wpdb->prefix}wc_order_operational_data ON order_id = o.id"
			: "SELECT o.ID AS id, post_status AS status, {$meta( '_date_paid' )} AS paid, {$meta( '_order_total' )} AS total,
				{$meta( '_order_currency' )} AS currency FROM $wpdb->posts o";
		$rows = Database::rows( "$sql WHERE o.id IN " . Database::list_of( '%d', $ids ) );
		return array_column( array_map( fn( $row ) => new self( $row ), $rows ), null, 'id' );
	}

	private function __construct( object $row ) {
		$this->id       = (int) $row->id;
		$this->status   = self::plain_status( (string) $row->status );
		$this->paid     = ! empty( $row->paid );
		$this->total    = wc_format_decimal( (float) $row->total, wc_get_price_decimals() );
		$this->currency = (string) $row->currency;
	}

	public static function plain_status( string $status ): string {
		return preg_replace( '/^wc-/', '', $status );
	}

	/** A value for meta. It has the order's id, because meta gets copied to renewals and duplicates. */
	public function mark( string $what ): string {
		return "$this->id:$what";
	}

	public function has_mark( string $meta_key, string $what ): bool {
		global $wpdb;
		$rows  = OrderUtil::custom_orders_table_usage_is_enabled() ? "{$wpdb->prefix}wc_orders_meta WHERE order_id" : "$wpdb->postmeta WHERE post_id";
		$marks = Database::rows( "SELECT meta_value FROM $rows = %d AND meta_key = %s", $this->id, $meta_key );
		return in_array( $this->mark( $what ), array_column( $marks, 'meta_value' ), true );
	}

	public function was_completed_by( string $transaction_id ): bool {
		return $this->paid && '' !== $transaction_id && $this->has_mark( self::COMPLETED_BY, $transaction_id );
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
