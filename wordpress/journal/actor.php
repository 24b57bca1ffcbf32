<?php
namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

/**
 * Who is changing an order's status.
 *
 * The current user does not tell: scheduled jobs run with an admin's cookie, WooPayments' webhook runs as an
 * administrator, and other plugins act inside a person's request. The code that asked for the change does tell.
 */
final class Actor {
	/** Where WooCommerce carries out what a person chose in wp-admin. */
	private const PERSON = array(
		'WC_Meta_Box_Order_Data::save',
		'WC_AJAX::mark_order_status',
		'WC_AJAX::refund_line_items',
		'WC_Admin_List_Table_Orders::handle_bulk_actions',
		'Automattic\WooCommerce\Internal\Admin\Orders\ListTable::handle_bulk_actions',
		'Automattic\WooCommerce\Internal\Admin\Orders\PageController::setup_action_new_order',
	);
	/** How the names in gateway plugins begin. Their webhooks and jobs mostly run outside their gateway's class. */
	private const GATEWAY = array(
		'WC_Stripe_',
		'WC_Payments_',
		'WC_REST_Payments_',
		'WCPay\\',
		'WooCommerce\PayPalCommerce\\',
		'WC_Vivacom_',
		'Mollie\WooCommerce\\',
		'PaymentPlugins\\',
		'FKWCS\\',
	);

	private static string $sidecar_action = '';

	/** person, sidecar, gateway, timer, api or unknown. */
	public string $kind;
	public string $name     = '';
	public bool $is_manager = false;
	public string $action   = '';

	public function __construct( string $kind ) {
		$this->kind = $kind;
	}

	/** Runs a write that the sidecar asked for. */
	public static function as_sidecar( string $action, callable $write ) {
		self::$sidecar_action = $action;
		return $write();
	}

	public static function now(): self {
		$actor = new self( self::kind( new Callers() ) );
		if ( 'person' === $actor->kind ) {
			$actor->name       = wp_get_current_user()->display_name;
			$actor->is_manager = current_user_can( 'manage_woocommerce' );
		} elseif ( 'sidecar' === $actor->kind ) {
			$actor->action = self::$sidecar_action;
		}
		return $actor;
	}

	private static function kind( Callers $callers ): string {
		// In compatibility mode, merely loading an order copies in what someone else wrote to its post.
		if ( $callers->are_inside( 'migrate_post_record' ) ) {
			return 'unknown';
		}
		if ( $callers->include( ...self::GATEWAY ) || $callers->include_a( 'WC_Payment_Gateway' ) ) {
			return 'gateway';
		}
		if ( $callers->include( self::class . '::as_sidecar' ) ) {
			return 'sidecar';
		}
		if ( self::is_person( $callers ) ) {
			return 'person';
		}
		if ( $callers->include( 'wc_cancel_unpaid_orders' ) ) {
			return 'timer';
		}
		if ( $callers->are_inside( 'payment_complete' ) ) {
			return 'gateway';
		}
		return $callers->include_a( 'WP_REST_Controller' ) ? 'api' : 'unknown';
	}

	private static function is_person( Callers $callers ): bool {
		$is_post_screen = preg_match( '#/wp-admin/(post|post-new|edit)\.php$#', $callers->script );
		return is_admin() && is_user_logged_in() && ( $is_post_screen || $callers->include( ...self::PERSON ) );
	}
}
