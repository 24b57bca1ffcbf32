<?php
/** Draws the inside of the box on an order's screen. */

namespace WooSidecar\Screens;

use WC_Order;

defined( 'ABSPATH' ) || exit;

final class BoxHtml {
	private const CHOICE_IS_NEW_FOR = 3 * MINUTE_IN_SECONDS;

	private WC_Order $order;
	private Contact $contact;
	private Verdict $verdict;
	/** The latest that was made on this order, if it is from the last day. */
	private ?object $choice;
	private bool $may_choose;

	public function __construct( WC_Order $order, bool $may_choose ) {
		$this->order      = $order;
		$this->contact    = Contact::get();
		$this->verdict    = new Verdict( $order );
		$this->may_choose = $may_choose;
		$choice           = $this->contact->ever ? Tables::choice( $order->get_id() ) : null;
		$this->choice     = $choice && $choice->key_hash === $this->verdict->key_hash && $choice->age < DAY_IN_SECONDS ? $choice : null;
	}

	/** The refusal says why the choice that was just posted was not taken. */
	public function draw( string $refusal ): void {
		$expects_news = $this->has_new_choice() || ( $this->contact->fresh && $this->verdict->changed );
		printf( '<div class="woo-sidecar-box" data-status="%s" data-seconds="%d">', esc_attr( $this->order->get_status( 'edit' ) ), $expects_news ? 3 : 10 );
		$this->draw_verdict( $refusal );
		if ( $this->choice ) {
			$this->draw_choice( $this->choice );
		}
		foreach ( $this->verdict->panel->cases ?? array() as $case ) {
			$this->draw_case( $case );
		}
		if ( $this->verdict->panel ) {
			$this->draw_money( $this->verdict->panel );
		}
		if ( $this->takes_a_choice() && ( ! $this->standing_cases() || $this->verdict->changed ) ) {
			printf( '<p><button type="button" class="button" data-choice="recheck">%s</button></p>', esc_html__( 'Check now', 'woo-sidecar-guard' ) );
		}
		echo '</div>';
	}

	private function draw_verdict( string $refusal ): void {
		$verdict  = $this->verdict;
		$headline = $verdict->current && $verdict->panel->headline !== $verdict->label ? $verdict->panel->headline : '';
		printf( '<p>%s <strong>%s</strong></p>', $verdict->badge(), esc_html( $headline ) );
		self::say( $refusal, 'woo-sidecar-alert is-refusal is-of-this-choice' );
		self::say( $this->contact->doubt, 'woo-sidecar-alert' );
		if ( ! $verdict->panel ) {
			self::say( __( 'woo-sidecar has said nothing about this order.', 'woo-sidecar-guard' ) );
		} elseif ( $verdict->changed ) {
			self::say( __( 'The order has changed since it was checked, so what follows may be out of date.', 'woo-sidecar-guard' ), 'woo-sidecar-alert' );
		} elseif ( $verdict->current ) {
			array_map( fn( $sentence ) => self::say( $sentence ), $verdict->panel->summary );
		}
	}

	private function draw_choice( object $choice ): void {
		/* translators: %1$s is a user, %2$s a button. %3$s is WordPress's own span of time, made to stand in its "%s ago" (in German it is dative: "5 Tagen"). */
		$said = sprintf( __( '%1$s chose "%2$s" %3$s ago.', 'woo-sidecar-guard' ), $choice->user, $choice->label, self::span( $choice->age ) );
		if ( ! $choice->answer ) {
			self::say( "$said " . __( 'Waiting for woo-sidecar to fetch it.', 'woo-sidecar-guard' ), 'woo-sidecar-choice' );
		} elseif ( ! $choice->answer->taken ) {
			self::say( "$said {$choice->answer->text}", 'woo-sidecar-alert is-refusal' );
		} elseif ( $this->has_new_choice() && in_array( $choice->case_id, array( 0, ...array_column( $this->standing_cases(), 'id' ) ), true ) ) {
			// Later, and once it has closed, the case itself says who chose what and how that ended.
			self::say( "$said {$choice->answer->text}", 'woo-sidecar-choice' );
		}
	}

	private function draw_case( object $case ): void {
		printf( '<section class="woo-sidecar-case is-%s" data-case="%d" data-seal="%s">', esc_attr( $case->state ), $case->id, esc_attr( $case->seal ) );
		printf( '<h3>%s</h3>', esc_html( $case->title ) );
		$name   = sprintf( __( 'Case %d', 'woo-sidecar-guard' ), $case->id );
		$states = array(
			'open'      => _x( 'open', 'state of a case', 'woo-sidecar-guard' ),
			'dismissed' => _x( 'dismissed', 'state of a case', 'woo-sidecar-guard' ),
			'closed'    => _x( 'closed', 'state of a case', 'woo-sidecar-guard' ),
		);
		printf( '<p class="description">%s, %s</p>', link( $case->url, $name ) ?: esc_html( $name ), esc_html( $states[ $case->state ] ?? $case->state ) );
		self::say( $case->text );
		self::say( $case->advice, 'woo-sidecar-advice' );
		array_map( fn( $step ) => self::say( $step, 'description' ), $case->steps );
		self::say( $case->waits_for, 'woo-sidecar-choice' );
		if ( $case->buttons && $this->takes_a_choice() && ! $this->verdict->changed ) {
			$this->draw_buttons( $case );
		} elseif ( $case->buttons && ! $this->may_choose ) {
			self::say( __( 'A shop manager can settle this.', 'woo-sidecar-guard' ), 'description' );
		}
		echo '</section>';
	}

	private function draw_buttons( object $case ): void {
		$was_refused = $this->choice && $this->choice->case_id === $case->id && ! $this->choice->answer->taken;
		printf(
			'<label>%s <span class="description">%s</span>',
			esc_html__( 'Note', 'woo-sidecar-guard' ),
			esc_html__( '(optional; it is kept with your choice, so leave out customer details)', 'woo-sidecar-guard' )
		);
		printf( '<textarea rows="2" maxlength="500">%s</textarea></label>', esc_textarea( $was_refused ? $this->choice->note : '' ) );
		echo '<p class="woo-sidecar-buttons">';
		foreach ( $case->buttons as $button ) {
			$class = $button->settles ? 'button button-primary' : 'button';
			printf( '<button type="button" class="%s" data-choice="%s">%s</button>', $class, esc_attr( $button->choice ), esc_html( $button->label ) );
		}
		echo '</p>';
		self::say( trim( implode( ' ', array_unique( array_column( $case->buttons, 'effect' ) ) ) ), 'description' );
	}

	private function draw_money( object $panel ): void {
		echo '<table class="woo-sidecar-balance">';
		foreach ( $panel->balance as list( $what, $amount ) ) {
			printf( '<tr><th scope="row">%s</th><td>%s</td></tr>', esc_html( $what ), esc_html( $amount ) );
		}
		echo '</table>';
		foreach ( $panel->payments as $payment ) {
			printf( '<p>%s %s</p>', esc_html( $payment->text ), link( $payment->url, $payment->label ) );
		}
		/* translators: %s is WordPress's own span of time, made to stand in its "%s ago" (in German it is dative: "5 Tagen"). */
		$checked = sprintf( __( 'Checked %s ago.', 'woo-sidecar-guard' ), self::span( time() - $panel->checked_at ) );
		printf( '<p class="description">%s %s</p>', esc_html( $checked ), link( $panel->url, __( 'Timeline', 'woo-sidecar-guard' ) ) );
	}

	private function standing_cases(): array {
		return array_filter( $this->verdict->panel->cases ?? array(), fn( $case ) => $case->buttons );
	}

	private function has_new_choice(): bool {
		return $this->choice && $this->contact->fresh && $this->choice->age < self::CHOICE_IS_NEW_FOR;
	}

	private function takes_a_choice(): bool {
		$awaits_an_answer = $this->choice && ! $this->choice->answer;
		return $this->may_choose && $this->contact->fresh && ! $awaits_an_answer;
	}

	private static function say( string $text, string $class = '' ): void {
		if ( $text ) {
			printf( '<p class="%s">%s</p>', esc_attr( $class ), esc_html( $text ) );
		}
	}

	private static function span( int $seconds ): string {
		return human_time_diff( 0, max( 1, $seconds ) );
	}
}
