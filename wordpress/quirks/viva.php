<?php
namespace WooSidecar\OrderGuard;

use WC_Order;

defined( 'ABSPATH' ) || exit;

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
