<?php
/** The links above the Orders list that filter it by verdict. Each keeps the status that the list is showing. */

namespace WooSidecar\Screens;

use Automattic\WooCommerce\Utilities\OrderUtil;

defined( 'ABSPATH' ) || exit;

final class ListFilters {
	private const PARAMETER = 'woo_sidecar';
	/** By name, SQL for the verdicts that it takes. */
	private const FILTERS = array(
		'do_not_ship' => "verdict = 'do_not_ship'",
		'underpaid'   => "verdict = 'underpaid'",
		'needs_you'   => 'needs_someone = 1',
		'verified'    => "verdict IN ('verified', 'cleared') AND outdated = 0",
	);

	public static function add_to( \WP_Screen $screen ): void {
		on( "views_{$screen->id}", fn( $views ) => self::with_links( $views ) );
		if ( ! self::chosen() ) {
			return;
		}
		self::filter_hpos();
		self::filter_posts();
		foreach ( array( 'woocommerce_order_list_table_restrict_manage_orders', 'restrict_manage_posts' ) as $search_form ) {
			on( $search_form, fn() => printf( '<input type="hidden" name="%s" value="%s">', self::PARAMETER, self::chosen() ) );
		}
	}

	/** The name of the filter that the request asks for, or ''. */
	private static function chosen(): string {
		// Version 1 had only one filter, and its address may be bookmarked.
		$name = isset( $_GET['woo_sidecar_needs_you'] ) ? 'needs_you' : sanitize_key( $_GET[ self::PARAMETER ] ?? '' );
		return isset( self::FILTERS[ $name ] ) ? $name : '';
	}

	private static function status_parameter(): string {
		return OrderUtil::custom_orders_table_usage_is_enabled() ? 'status' : 'post_status';
	}

	/** The status that the request asks for, or '' for all. */
	private static function chosen_status(): string {
		$status = sanitize_key( $_GET[ self::status_parameter() ] ?? '' );
		return 'all' === $status ? '' : $status;
	}

	/** Money for a draft or a trashed order needs someone too, so a warning is looked for in every status. */
	private static function statuses( string $filter ): array {
		if ( self::chosen_status() ) {
			return array( self::chosen_status() );
		}
		return array_merge( array_keys( wc_get_order_statuses() ), 'verified' === $filter ? array() : array( 'trash' ) );
	}

	/** SQL that is true if the order with the id in this column passes the filter. */
	private static function condition( string $filter, string $id_column ): string {
		$is_unknown = ! Contact::get()->ever || ( 'verified' === $filter && Contact::get()->doubt );
		return $is_unknown ? '1 = 0' : sprintf( '%s IN (SELECT order_id FROM %s WHERE %s)', $id_column, Tables::panels(), self::FILTERS[ $filter ] );
	}

	/** The table cannot know that an order has just been edited, so each order on a page of verified ones is compared. */
	private static function without_changed( array $orders ): array {
		$is_current = fn( $order ) => ( new Verdict( wc_get_order( $order ) ) )->current;
		return 'verified' === self::chosen() ? array_values( array_filter( $orders, $is_current ) ) : $orders;
	}

	private static function filter_hpos(): void {
		$mark = array( self::PARAMETER => true ); // tells the list's query from any other of this request
		on( 'woocommerce_shop_order_list_table_prepare_items_query_args', fn( $query ) => array( 'status' => self::statuses( self::chosen() ) ) + $mark + $query );
		// Unless the request has some filter that it knows, HPOS takes the total from its cache of all orders.
		on( 'woocommerce_shop_order_list_table_request', fn( $request ) => array( 'search-filter' => $request['search-filter'] ?: 'all' ) + $request );
		on( 'woocommerce_orders_table_query_clauses', function ( $clauses, $query, $arguments ) {
			if ( isset( $arguments[ self::PARAMETER ] ) ) {
				$clauses['where'] .= ' AND ' . self::condition( self::chosen(), $query->get_table_name( 'orders' ) . '.id' );
			}
			return $clauses;
		} );
		on( 'woocommerce_order_query', function ( $found, $arguments ) {
			if ( isset( $arguments[ self::PARAMETER ] ) ) {
				$found->orders = self::without_changed( $found->orders );
			}
			return $found;
		} );
	}

	private static function filter_posts(): void {
		on( 'pre_get_posts', function ( \WP_Query $query ) {
			if ( $query->is_main_query() ) {
				$query->set( 'post_status', self::statuses( self::chosen() ) );
				$query->set( 'cache_results', false ); // a new verdict changes no post, so it would not clear that cache
			}
		} );
		on( 'posts_where', fn( $where, $query ) => $query->is_main_query() ? "$where AND " . self::condition( self::chosen(), "{$GLOBALS['wpdb']->posts}.ID" ) : $where );
		on( 'the_posts', fn( $posts, $query ) => $query->is_main_query() ? self::without_changed( $posts ) : $posts );
	}

	private static function with_links( array $views ): array {
		if ( self::chosen() && ! self::chosen_status() ) {
			$views = str_replace( array( 'class="current"', 'aria-current="page"' ), '', $views );
		}
		$links = array();
		foreach ( Contact::get()->ever ? array_keys( self::FILTERS ) : array() as $filter ) {
			$links[ "woo_sidecar_$filter" ] = self::link_to( $filter );
		}
		return array_slice( $views, 0, 1 ) + array_filter( $links ) + $views;
	}

	/** Gives '' for a warning that no order has, as WooCommerce leaves out a status that has no orders. */
	private static function link_to( string $filter ): string {
		$is_current = self::chosen() === $filter;
		// Most of a shop's orders are verified, and counting them would slow every page of the list.
		$count = 'verified' === $filter ? null : self::count( $filter );
		if ( 0 === $count && ! $is_current ) {
			return '';
		}
		$list = admin_url( OrderUtil::custom_orders_table_usage_is_enabled() ? 'admin.php?page=wc-orders' : 'edit.php?post_type=shop_order' );
		return sprintf(
			'<a href="%s"%s>%s%s</a>',
			esc_url( add_query_arg( array_filter( array( self::status_parameter() => self::chosen_status(), self::PARAMETER => $filter ) ), $list ) ),
			$is_current ? ' class="current" aria-current="page"' : '',
			esc_html( self::label( $filter ) ),
			null === $count ? '' : sprintf( ' <span class="count">(%s)</span>', number_format_i18n( $count ) )
		);
	}

	private static function label( string $filter ): string {
		return array(
			'do_not_ship' => __( 'Do not ship', 'woo-sidecar-guard' ),
			'underpaid'   => __( 'Underpaid', 'woo-sidecar-guard' ),
			'needs_you'   => __( 'Payment needs you', 'woo-sidecar-guard' ),
			'verified'    => __( 'Verified', 'woo-sidecar-guard' ),
		)[ $filter ];
	}

	private static function count( string $filter ): int {
		global $wpdb;
		$orders   = OrderUtil::custom_orders_table_usage_is_enabled() ? "{$wpdb->prefix}wc_orders" : $wpdb->posts;
		$statuses = self::statuses( $filter );
		$sql      = 'SELECT COUNT(*) AS orders FROM %i o WHERE ' . self::condition( $filter, 'o.id' ) . ' AND FIND_IN_SET(o.%i, %s)';
		return (int) Tables::rows( $sql, $orders, self::status_parameter(), implode( ',', $statuses ) )[0]->orders;
	}
}
