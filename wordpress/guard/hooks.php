<?php
/** Loads the guard and its journal, and ties them to WordPress and WooCommerce. */

namespace WooSidecar\OrderGuard;

defined( 'ABSPATH' ) || exit;

require_once __DIR__ . '/database.php';
require_once __DIR__ . '/edit-form.php';
require_once __DIR__ . '/emails.php';
require_once __DIR__ . '/expectations.php';
require_once __DIR__ . '/list-actions.php';
require_once __DIR__ . '/lock.php';
require_once __DIR__ . '/notes.php';
require_once __DIR__ . '/rest.php';
require_once __DIR__ . '/stale-notice.php';
require_once __DIR__ . '/stored-order.php';
require_once __DIR__ . '/writes.php';
require_once __DIR__ . '/../journal/actor.php';
require_once __DIR__ . '/../journal/callers.php';
require_once __DIR__ . '/../journal/changes.php';
require_once __DIR__ . '/../journal/claims.php';
require_once __DIR__ . '/../journal/entries.php';
require_once __DIR__ . '/../journal/replies.php';
require_once __DIR__ . '/../journal/sidecars.php';
require_once __DIR__ . '/../journal/tables.php';
require_once __DIR__ . '/../quirks/dokan.php';
require_once __DIR__ . '/../quirks/mollie.php';
require_once __DIR__ . '/../quirks/paypal.php';
require_once __DIR__ . '/../quirks/viva.php';

function log_fault( \Throwable $fault ): void {
	$place = basename( $fault->getFile() ) . ':' . $fault->getLine();
	wc_get_logger()->error( "$place: {$fault->getMessage()}", array( 'source' => 'woo-sidecar-guard' ) );
}

/** These hooks run inside checkouts. If a callback fails, WooCommerce goes on as it would without the guard. */
function on( string $hook, callable $callback, int $priority = PHP_INT_MAX ): void {
	add_filter( $hook, function ( ...$arguments ) use ( $callback ) {
		try {
			return $callback( ...$arguments );
		} catch ( \Throwable $e ) {
			log_fault( $e );
			return $arguments[0] ?? null;
		}
	}, $priority, 3 );
}

// One payment completes an order once.
on( 'woocommerce_pre_payment_complete', array( Writes::class, 'completion_starts' ) );
on( 'woocommerce_valid_order_statuses_for_payment_complete', array( Writes::class, 'statuses_that_may_complete' ) );
on( 'woocommerce_before_order_object_save', array( Writes::class, 'before_save' ) );
on( 'woocommerce_after_order_object_save', array( Writes::class, 'after_save' ) );
on( 'woocommerce_order_note_added', array( Writes::class, 'after_note' ) );
on( 'woocommerce_can_reduce_order_stock', array( Writes::class, 'before_stock_reduction' ) );
on( 'woocommerce_reduce_order_stock', array( Writes::class, 'after_stock_reduction' ) );
on( 'woocommerce_email_sent', array( Emails::class, 'sent' ) );

// A stale form or list changes no status.
on( 'woocommerce_admin_order_data_after_order_details', array( EditForm::class, 'add_fields' ) );
on( 'check_admin_referer', array( EditForm::class, 'before_saving' ) );
on( 'current_screen', array( ListActions::class, 'screen_starts' ), PHP_INT_MIN );
on( 'woocommerce_order_list_table_restrict_manage_orders', array( ListActions::class, 'add_field' ) );
on( 'restrict_manage_posts', array( ListActions::class, 'add_field' ) );
on( 'woocommerce_admin_order_actions', array( ListActions::class, 'add_to_buttons' ) );
on( 'woocommerce_admin_order_preview_actions', array( ListActions::class, 'add_to_buttons' ) );
on( 'check_admin_referer', array( ListActions::class, 'before_button' ) );
on( 'woocommerce_bulk_action_ids', array( ListActions::class, 'before_bulk_action' ) );
on( 'admin_notices', array( StaleNotice::class, 'show' ) );

// The journal. Writes tells it of saves, since it has the order's lock by then.
on( 'init', array( Tables::class, 'create_once' ), 1 );
on( 'woocommerce_before_order_object_save', array( Changes::class, 'save_is_asked' ), PHP_INT_MIN );
on( 'woocommerce_before_trash_order', array( Changes::class, 'trashing_starts' ) );
on( 'woocommerce_trash_order', array( Changes::class, 'removal_ends' ), PHP_INT_MIN );
on( 'woocommerce_before_delete_order', array( Changes::class, 'deletion_starts' ) );
on( 'woocommerce_delete_order', array( Changes::class, 'removal_ends' ), PHP_INT_MIN );
on( 'pre_post_update', array( Changes::class, 'post_update_starts' ) );
on( 'transition_post_status', array( Changes::class, 'post_is_stored' ), PHP_INT_MIN );
on( 'before_delete_post', array( Changes::class, 'post_deletion_starts' ), PHP_INT_MIN );
on( 'deleted_post', array( Changes::class, 'post_is_deleted' ), PHP_INT_MIN );
on( 'shutdown', array( Changes::class, 'request_ends' ), PHP_INT_MIN );

// The REST API.
add_filter( 'rest_post_dispatch', array( Rest::class, 'announce' ), 10, 3 );
add_filter( 'rest_dispatch_request', array( Rest::class, 'dispatch' ), PHP_INT_MAX, 4 );
on( 'rest_dispatch_request', array( Sidecars::class, 'hear' ), 10 );
on( 'woocommerce_rest_prepare_shop_order_object', array( Replies::class, 'reserve' ) );
on( 'rest_request_after_callbacks', array( Replies::class, 'fill' ) );
on( 'woocommerce_rest_prepare_shop_order_object', array( Viva::class, 'show_checkouts' ) );
on( 'rest_api_init', fn() => register_rest_route( 'wc/v3', '/sidecar/claims', array(
	array(
		'methods'             => 'GET',
		'permission_callback' => fn() => wc_rest_check_post_permissions( 'shop_order', 'read' ),
		'callback'            => array( Sidecars::class, 'respond' ),
	),
	array(
		'methods'             => 'POST',
		'permission_callback' => fn() => wc_rest_check_post_permissions( 'shop_order', 'batch' ),
		'callback'            => array( Claims::class, 'respond' ),
	),
) ) );
