<?php
/** The Orders list: the payment column, the verdict in an order's preview, and the notices. */

namespace WooSidecar\Screens;

defined( 'ABSPATH' ) || exit;

final class OrdersList {
	private const COLUMN = 'woo_sidecar';

	public static function add_to( \WP_Screen $screen ): void {
		on( "manage_{$screen->id}_columns", fn( $columns ) => self::columns( $columns ), 20 );
		on( 'admin_notices', fn() => self::notices() );
		// Each has a hook for HPOS, and one for posts.
		on( "manage_{$screen->id}_custom_column", fn( $column, $order ) => self::cell( $column, $order ), 20 );
		on( 'manage_shop_order_posts_custom_column', fn( $column, $id ) => self::cell( $column, $id ), 20 );
		on( 'woocommerce_admin_order_preview_start', fn() => print( '{{{ data.woo_sidecar }}}' ) );
	}

	/** Adds the verdict to what the preview's template is filled with. */
	public static function with_verdict( array $details, \WC_Order $order ): array {
		$verdict = new Verdict( $order );
		$text    = trim( $verdict->detail . ( $verdict->detail ? '. ' : '' ) . Contact::get()->doubt );
		$html    = sprintf( '<p class="woo-sidecar-preview">%s %s</p>', $verdict->badge(), esc_html( $text ) );
		return $details + array( 'woo_sidecar' => $html );
	}

	private static function columns( array $columns ): array {
		$place = array_search( 'order_status', array_keys( $columns ), true );
		$place = false === $place ? count( $columns ) : $place + 1;
		return array_slice( $columns, 0, $place ) + array( self::COLUMN => __( 'Payment', 'woo-sidecar-guard' ) ) + $columns;
	}

	private static function cell( string $column, $order ): void {
		if ( self::COLUMN === $column ) {
			$verdict = new Verdict( $order instanceof \WC_Order ? $order : wc_get_order( $order ) );
			printf( '%s <span class="woo-sidecar-detail">%s</span>', $verdict->badge(), esc_html( $verdict->detail ) );
		}
	}

	private static function notices(): void {
		$contact = Contact::get();
		$notice  = fn( $type, $html ) => wp_admin_notice( $html, array( 'type' => $type, 'additional_classes' => array( 'woo-sidecar-notice' ) ) );
		if ( $contact->doubt ) {
			$notice( 'warning', '<strong>' . esc_html__( 'The Payment column is not up to date.', 'woo-sidecar-guard' ) . '</strong> ' . esc_html( $contact->doubt ) );
		}
		foreach ( $contact->notices as $said ) {
			$notice( 'info', esc_html( $said->text ) . ' ' . link( $said->url, $said->label ) );
		}
	}
}
