<?php
/** The Orders list: the payment column, the filter with its count, and the notices. */

namespace WooSidecar\Screens;

defined( 'ABSPATH' ) || exit;

final class OrdersList {
	private const COLUMN = 'woo_sidecar';
	private const FILTER = 'woo_sidecar_needs_you';

	public static function add_to( \WP_Screen $screen ): void {
		on( "manage_{$screen->id}_columns", fn( $columns ) => self::columns( $columns ), 20 );
		on( "views_{$screen->id}", fn( $views ) => self::views( $views ) );
		on( 'admin_notices', fn() => self::notices() );
		// Each has a hook for HPOS, and one for posts.
		on( "manage_{$screen->id}_custom_column", fn( $column, $order ) => self::cell( $column, $order ), 20 );
		on( 'manage_shop_order_posts_custom_column', fn( $column, $id ) => self::cell( $column, $id ), 20 );
		if ( isset( $_GET[ self::FILTER ] ) ) {
			on( 'woocommerce_shop_order_list_table_prepare_items_query_args', fn( $query ) => self::narrow( $query, 'status' ) );
			// Unless the request has some filter that it knows, HPOS takes the total from its cache of all orders.
			on( 'woocommerce_shop_order_list_table_request', fn( $request ) => array( 'search-filter' => $request['search-filter'] ?: 'all' ) + $request );
			on( 'pre_get_posts', function ( \WP_Query $query ) {
				if ( $query->is_main_query() ) {
					$query->query_vars = self::narrow( $query->query_vars, 'post_status' );
				}
			} );
			on( 'woocommerce_order_list_table_restrict_manage_orders', fn() => self::keep_filter() );
			on( 'restrict_manage_posts', fn() => self::keep_filter() );
		}
	}

	private static function columns( array $columns ): array {
		$place = array_search( 'order_status', array_keys( $columns ), true );
		$place = false === $place ? count( $columns ) : $place + 1;
		return array_slice( $columns, 0, $place ) + array( self::COLUMN => 'Payment' ) + $columns;
	}

	private static function cell( string $column, $order ): void {
		if ( self::COLUMN === $column ) {
			$verdict = new Verdict( $order instanceof \WC_Order ? $order : wc_get_order( $order ) );
			printf( '%s <span class="woo-sidecar-detail">%s</span>', $verdict->badge(), esc_html( $verdict->detail ) );
		}
	}

	private static function ids(): array {
		return Contact::get()->ever ? Tables::needing_someone() : array();
	}

	private static function views( array $views ): array {
		$count   = count( self::ids() );
		$current = isset( $_GET[ self::FILTER ] );
		if ( ! $count && ! $current ) {
			return $views; // as WooCommerce leaves out a status that has no orders
		}
		$views = $current ? str_replace( array( 'class="current"', 'aria-current="page"' ), '', $views ) : $views;
		$list  = isset( $_GET['page'] ) ? 'admin.php?page=wc-orders' : 'edit.php?post_type=shop_order';
		$link  = sprintf(
			'<a href="%s"%s>Payment needs you <span class="count">(%s)</span></a>',
			esc_url( add_query_arg( self::FILTER, 1, admin_url( $list ) ) ),
			$current ? ' class="current" aria-current="page"' : '',
			number_format_i18n( $count )
		);
		return array_slice( $views, 0, 1 ) + array( self::FILTER => $link ) + $views;
	}

	/** Money for a draft or a trashed order needs someone too, so the filter takes every status. */
	private static function narrow( array $query, string $status ): array {
		$ids = ! empty( $query['post__in'] ) ? array_intersect( self::ids(), (array) $query['post__in'] ) : self::ids();
		// An empty list would mean every order.
		return array( 'post__in' => $ids ?: array( PHP_INT_MAX ), $status => array( ...array_keys( wc_get_order_statuses() ), 'trash' ) ) + $query;
	}

	private static function keep_filter(): void {
		printf( '<input type="hidden" name="%s" value="1">', self::FILTER );
	}

	private static function notices(): void {
		$contact = Contact::get();
		$notice  = fn( $type, $html ) => wp_admin_notice( $html, array( 'type' => $type, 'additional_classes' => array( 'woo-sidecar-notice' ) ) );
		if ( $contact->doubt ) {
			$notice( 'warning', '<strong>The Payment column is not up to date.</strong> ' . esc_html( $contact->doubt ) );
		}
		foreach ( $contact->notices as $said ) {
			$notice( 'info', esc_html( $said->text ) . ' ' . link( $said->url, $said->label ) );
		}
	}
}
