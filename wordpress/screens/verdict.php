<?php
/** What may be shown of one order: the sidecar's verdict, for only as long as it is about this order as it is now. */

namespace WooSidecar\Screens;

use WC_Order;

defined( 'ABSPATH' ) || exit;

/** Whether the sidecar is being heard from. */
final class Contact {
	public bool $ever;
	public bool $fresh;
	/** Why no verdict can be relied on, or ''. */
	public string $doubt;
	public array $notices;

	public static function get(): self {
		static $contact;
		return $contact ??= new self( Tables::contact() );
	}

	private function __construct( ?object $last ) {
		$this->ever    = (bool) $last;
		$this->fresh   = $last && $last->heard_at <= time() + MINUTE_IN_SECONDS && time() < $last->good_until;
		$this->notices = $this->fresh ? $last->notices : array();
		if ( $this->fresh ) {
			$this->doubt = $last->doubt;
		} elseif ( ! $last ) {
			$this->doubt = __( 'woo-sidecar has not been heard from yet.', 'woo-sidecar-guard' );
		} elseif ( ! empty( $last->stopped ) ) {
			/* translators: %s is WordPress's own span of time, made to stand in its "%s ago" (in German it is dative: "5 Tagen"). */
			$this->doubt = sprintf( __( 'woo-sidecar was stopped %s ago.', 'woo-sidecar-guard' ), human_time_diff( $last->heard_at ) );
		} elseif ( ! $last->good_for && abs( time() - $last->heard_at ) < MINUTE_IN_SECONDS ) {
			$this->doubt = __( 'woo-sidecar is still bringing these screens up to date.', 'woo-sidecar-guard' );
		} else {
			/* translators: %s is WordPress's own span of time, made to stand in its "%s ago" (in German it is dative: "5 Tagen"). */
			$this->doubt = sprintf( __( 'woo-sidecar has not been heard from for %s.', 'woo-sidecar-guard' ), human_time_diff( $last->heard_at ) );
		}
	}
}

final class Verdict {
	public ?object $panel;
	public string $key_hash;
	/** The order is no longer the one that the sidecar looked at. */
	public bool $changed;
	public bool $current;
	public string $tone;
	public string $label;
	public string $detail;

	public function __construct( WC_Order $order ) {
		$contact        = Contact::get();
		$this->key_hash = self::hash( $order->get_order_key( 'edit' ) );
		$this->panel    = $contact->ever ? Tables::panel( $order->get_id(), $this->key_hash ) : null;
		$this->changed  = $this->panel && $this->panel->fingerprint !== self::fingerprint( $order );
		$this->current  = $this->panel && ! $this->changed && ! $contact->doubt;

		list( $this->tone, $this->label, $this->detail ) = $this->words();
		if ( $this->changed ) {
			Tables::mark_changed( $order->get_id() ); // which asks the sidecar for a new verdict
		}
	}

	/** A warning stays until the sidecar withdraws it. Anything else lapses. */
	private function words(): array {
		$panel = $this->panel;
		if ( ! $panel ) {
			return array( 'other', __( 'Not checked', 'woo-sidecar-guard' ), '' );
		}
		if ( $this->current || in_array( $panel->verdict, array( 'needs_you', 'do_not_ship', 'underpaid' ), true ) ) {
			return array( $panel->verdict, $panel->label, $panel->detail );
		}
		return Contact::get()->doubt ? array( 'other', __( 'Unknown', 'woo-sidecar-guard' ), '' ) : array( 'waiting', __( 'Waiting', 'woo-sidecar-guard' ), __( 'Changed since it was checked', 'woo-sidecar-guard' ) );
	}

	public function badge(): string {
		return sprintf( '<span class="woo-sidecar-badge is-%s">%s</span>', esc_attr( $this->tone ), esc_html( $this->label ) );
	}

	/** The same as the sidecar's `Order.fingerprint`, of the values that the REST API would give it. */
	private static function fingerprint( WC_Order $order ): string {
		$amount  = fn( $value ) => wc_format_decimal( $value, wc_get_price_decimals() );
		$refunds = array();
		foreach ( $order->get_refunds() as $refund ) {
			$refunds[ $refund->get_id() ] = $refund->get_id() . ':' . $amount( $refund->get_amount() );
		}
		ksort( $refunds );
		return self::hash( implode( '|', array(
			$order->get_id(),
			$order->get_order_key( 'edit' ),
			'completed' === $order->get_status( 'edit' ) ? 'processing' : $order->get_status( 'edit' ),
			$amount( $order->get_total( 'edit' ) ),
			strtoupper( $order->get_currency( 'edit' ) ),
			$order->get_date_paid( 'edit' ) ? 'paid' : '',
			$order->get_payment_method( 'edit' ),
			$order->get_transaction_id( 'edit' ),
			...$refunds,
		) ) );
	}

	private static function hash( string $text ): string {
		return '' === $text ? '' : substr( hash( 'sha256', $text ), 0, 32 );
	}
}
