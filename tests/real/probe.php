<?php
/**
 * Plugin Name: woo-sidecar test probe
 * Description: For throw-away stores only. Swallows all mail and counts what happens to each order.
 *
 * Copy to wp-content/mu-plugins/. GET /wp-json/wc/v3/sidecar-probe/ORDER_ID with the store's REST keys answers
 * {"completions": 1, "emails": ["new_order", "customer_processing_order"], "stock_reductions": 1}.
 * POST to the same address plays a gateway plugin, step by step, so that a test can stage a race exactly.
 */

namespace WooSidecar\Probe;

defined( 'ABSPATH' ) || exit;

/** One row per effect: unlike a counter, an insert cannot be lost in a race. */
function record( $order_id, $kind, $detail = '' ) {
	global $wpdb;
	$wpdb->insert( "{$wpdb->prefix}sidecar_probe", compact( 'order_id', 'kind', 'detail' ) );
}

function recorded( $order_id, $kind ) {
	global $wpdb;
	return $wpdb->get_col(
		$wpdb->prepare( "SELECT detail FROM {$wpdb->prefix}sidecar_probe WHERE order_id = %d AND kind = %s ORDER BY id", $order_id, $kind )
	);
}

add_action( 'woocommerce_init', function () {
	global $wpdb;
	if ( ! get_option( 'sidecar_probe_table' ) ) {
		$wpdb->query(
			"CREATE TABLE IF NOT EXISTS {$wpdb->prefix}sidecar_probe (
				id SERIAL, order_id BIGINT NOT NULL, kind VARCHAR(20) NOT NULL, detail VARCHAR(100) NOT NULL, KEY (order_id))"
		);
		update_option( 'sidecar_probe_table', 1 );
	}
} );

// With ?probe_mail_fails=1, the mail server refuses that request's emails.
add_filter( 'pre_wp_mail', fn() => ! isset( $_GET['probe_mail_fails'] ), PHP_INT_MAX );

// With ?probe_defer_emails=1, that request queues its emails. The step "send_deferred" sends them.
if ( isset( $_GET['probe_defer_emails'] ) ) {
	add_filter( 'woocommerce_defer_transactional_emails', '__return_true' );
}

function send_deferred() {
	$queued = array( 'hook' => 'woocommerce_send_queued_transactional_email', 'status' => 'pending', 'per_page' => -1 );
	foreach ( as_get_scheduled_actions( $queued, 'ids' ) as $action ) {
		\ActionScheduler::runner()->process_action( $action );
	}
}

add_action( 'woocommerce_payment_complete', fn( $order_id ) => record( $order_id, 'completion' ) );

add_filter( 'woocommerce_mail_callback_params', function ( $params, $email ) {
	if ( $email->object instanceof \WC_Order ) {
		record( $email->object->get_id(), 'email', $email->id );
	}
	return $params;
}, 10, 2 );

// Per line item, because the order-level hook also fires when no stock moved.
add_action( 'woocommerce_reduce_order_item_stock', fn( $item, $change, $order ) => record( $order->get_id(), 'stock', $item->get_id() ), 10, 3 );

// A deposits plugin in miniature: an order stays payable until as many payments as its `probe_instalments` have come.
add_action( 'init', fn() => register_post_status( 'wc-part-paid' ) );
add_filter( 'wc_order_statuses', fn( $statuses ) => $statuses + array( 'wc-part-paid' => 'Part paid' ) );
add_filter( 'woocommerce_valid_order_statuses_for_payment_complete', fn( $statuses ) => array_merge( $statuses, array( 'part-paid' ) ) );
add_filter( 'woocommerce_payment_complete_order_status', function ( $status, $id, $order ) {
	$instalments = (int) $order->get_meta( 'probe_instalments' );
	return $instalments && count( recorded( $id, 'completion' ) ) + 1 < $instalments ? 'part-paid' : $status;
}, 10, 3 );

// With ?probe_no_locks=1, the database fails on named locks for that request, as a cluster does.
if ( isset( $_GET['probe_no_locks'] ) ) {
	add_filter( 'query', fn( $sql ) => preg_replace( '/\b(GET|RELEASE|IS_USED)_LOCK\(/', 'NO_SUCH_FUNCTION(', $sql ) );
}

// A proxy is believed, as wp-config.php would have it. The site behind it has used an application password.
if ( 'https' === ( $_SERVER['HTTP_X_FORWARDED_PROTO'] ?? '' ) ) {
	$_SERVER['HTTPS'] = 'on';
	add_filter( 'pre_site_option_using_application_passwords', '__return_true' );
}

// With ?probe_foreign=1, that request speaks a made-up language, in which WooCommerce's own name differs too.
if ( isset( $_GET['probe_foreign'] ) ) {
	add_filter( 'gettext_woocommerce', fn( $text ) => preg_match( '/^(WooCommerce$|Order |Unpaid order)/', $text ) ? strtr( $text, 'aeo', 'eoa' ) : $text );
}

/** Makes the order a checkout's that has been idle for two hours. */
function abandon( $id ) {
	global $wpdb;
	$order = wc_get_order( $id );
	$order->set_created_via( 'checkout' );
	$order->save();
	$then = gmdate( 'Y-m-d H:i:s', time() - 2 * HOUR_IN_SECONDS );
	$wpdb->update( $wpdb->posts, array( 'post_modified' => get_date_from_gmt( $then ), 'post_modified_gmt' => $then ), array( 'ID' => $id ) );
	if ( \Automattic\WooCommerce\Utilities\OrderUtil::custom_orders_table_usage_is_enabled() ) {
		$wpdb->update( "{$wpdb->prefix}wc_orders", array( 'date_updated_gmt' => $then ), array( 'id' => $id ) );
	}
	wp_cache_flush();
}

/** Waits, for half a minute at most, until another request has given the signal. */
function await( $order_id, $signal ) {
	for ( $tries = 0; ! in_array( $signal, recorded( $order_id, 'signal' ), true ); $tries++ ) {
		if ( $tries > 3000 ) {
			throw new \Error( "No signal: $signal" );
		}
		usleep( 10000 );
	}
}

// With ?probe_second_copy=1, the guard's main file alone loads before the installed plugin, as from mu-plugins.
if ( isset( $_GET['probe_second_copy'] ) ) {
	$copy = tempnam( get_temp_dir(), 'guard' );
	copy( WP_PLUGIN_DIR . '/woo-sidecar-guard/woo-sidecar-guard.php', $copy );
	include $copy;
	unlink( $copy );
}

// With ?probe_no_guard=1, the guard is switched off for that request.
if ( isset( $_GET['probe_no_guard'] ) ) {
	add_filter( 'option_active_plugins', fn( $plugins ) => preg_grep( '/woo-sidecar-guard/', $plugins, PREG_GREP_INVERT ) );
}

// With ?probe_older_guard=1, a copy of version 1.2.0 has loaded first. This is all that a later copy sees of it.
if ( isset( $_GET['probe_older_guard'] ) ) {
	define( 'WooSidecar\Guard\VERSION', '1.2.0' );
}

// With ?probe_queries=TEXT, a header counts that request's queries that have the text in them.
if ( isset( $_GET['probe_queries'] ) ) {
	add_filter( 'query', function ( $sql ) {
		static $count = 0;
		$count += (int) ( false !== strpos( $sql, $_GET['probe_queries'] ) );
		headers_sent() || header( "Probe-Queries: $count" );
		return $sql;
	} );
}

// With ?probe_completes_in=HOOK, a plugin completes each processing order from inside that hook, and calls it manual.
if ( isset( $_GET['probe_completes_in'] ) ) {
	add_action( $_GET['probe_completes_in'], function ( $subject ) {
		if ( $subject instanceof \WC_Order ) {
			$subject->has_status( 'processing' ) && $subject->set_status( 'completed', '', true );
		} elseif ( ( $order = wc_get_order( $subject ) ) && $order->has_status( 'processing' ) ) {
			$order->update_status( 'completed', '', true );
		}
	}, 100 );
}

// Runs a scheduled job with the caller's cookie, as Action Scheduler's own runner does.
add_action( 'probe_job', fn( $id, $status ) => wc_get_order( $id )->update_status( $status, '', true ), 10, 2 );
add_action( 'wp_ajax_probe_job', function () {
	if ( current_user_can( 'manage_woocommerce' ) ) {
		\ActionScheduler::runner()->process_action( as_enqueue_async_action( $_GET['hook'], json_decode( wp_unslash( $_GET['arguments'] ), true ) ), 'Async Request' );
	}
	exit;
} );

/** Changes a status behind WooCommerce's back. */
function write_status( $id, $status ) {
	global $wpdb;
	$wpdb->update( $wpdb->posts, array( 'post_status' => "wc-$status" ), array( 'ID' => $id, 'post_type' => 'shop_order' ) );
	$wpdb->update( "{$wpdb->prefix}wc_orders", array( 'status' => "wc-$status" ), array( 'id' => $id ) );
	wp_cache_flush();
}

function move_table( $from, $to ) {
	global $wpdb;
	$wpdb->query( $wpdb->prepare( 'DROP TABLE IF EXISTS %i', "{$wpdb->prefix}woo_sidecar_$to" ) );
	$wpdb->query( $wpdb->prepare( 'RENAME TABLE %i TO %i', "{$wpdb->prefix}woo_sidecar_$from", "{$wpdb->prefix}woo_sidecar_$to" ) );
}

/** Runs steps such as ["load"], ["pause"], ["complete", "ch_1"], and answers with what each returned. */
function play( $request ) {
	$id      = (int) $request['id'];
	$loaded  = array();
	$once    = function ( $hook, $act ) {
		add_action( $hook, $listener = function () use ( $hook, $act, &$listener ) {
			remove_action( $hook, $listener, 1 );
			$act();
		}, 1 );
	};
	$pause   = function () use ( $id ) {
		record( $id, 'signal', 'paused' );
		await( $id, 'resume' );
	};
	$order   = null;
	$actions = array(
		'load'           => function () use ( $id, &$order, &$loaded ) {
			$loaded[] = $order = wc_get_order( $id );
			array_map( fn( $item ) => $item->get_meta_data(), $order->get_items() );
		},
		'use_first'      => function () use ( &$order, &$loaded ) {
			$order = $loaded[0];
		},
		'signal'         => fn( $signal ) => record( $id, 'signal', $signal ),
		'await'          => fn( $signal ) => await( $id, $signal ),
		'pause'          => $pause,
		'pause_in'       => fn( $hook ) => $once( $hook, $pause ),
		'throw_in'       => fn( $hook ) => $once( $hook, function () {
			throw new \Exception( 'A plugin failed.' );
		} ),
		'crash_in'       => fn( $hook ) => $once( $hook, function () {
			throw new \Error( 'A plugin crashed.' );
		} ),
		'hooks'          => fn( $hook ) => array_sum( array_map( 'count', $GLOBALS['wp_filter'][ $hook ]->callbacks ) ),
		'in_analytics'   => function ( $dates, $refunded_at ) use ( $id ) {
			$dated = wc_get_order( $id );
			$dated->set_props( $dates );
			$dated->save();
			foreach ( $dated->get_refunds() as $refund ) {
				$refund->set_date_created( $refunded_at );
				$refund->save();
			}
			foreach ( array( $dated, ...$dated->get_refunds() ) as $each ) {
				\Automattic\WooCommerce\Internal\Admin\Schedulers\OrdersScheduler::import( $each->get_id() );
			}
		},
		'send_deferred'  => fn() => send_deferred(),
		'create_paid'    => function ( $total, $meta ) {
			$new = new \WC_Order();
			$new->set_props( array( 'status' => 'on-hold', 'total' => $total, 'date_paid' => time() ) );
			array_walk( $meta, fn( $value, $key ) => $new->add_meta_data( $key, $value ) );
			return $new->save();
		},
		'abandon'        => fn() => abandon( $id ),
		'time_out'       => function () use ( $id ) {
			abandon( $id );
			do_action( 'woocommerce_cancel_unpaid_orders' );
		},
		'sql_status'     => fn( $status ) => write_status( $id, $status ),
		'move_table'     => fn( $from, $to ) => move_table( $from, $to ),
		'tables'         => fn() => $GLOBALS['wpdb']->get_col( "SHOW TABLES LIKE '%woo_sidecar%'" ),
		'entries'        => fn() => \WooSidecar\OrderGuard\Entries::of_orders( array( $id ) )[ $id ],
		'transient'      => fn( $name, $value ) => set_transient( $name, $value, 60 ),
		'queries'        => fn() => $GLOBALS['wpdb']->num_queries,
		'plugin'         => function ( $verb ) {
			require_once ABSPATH . 'wp-admin/includes/plugin.php';
			$file = 'woo-sidecar-guard/woo-sidecar-guard.php';
			'uninstall' === $verb ? uninstall_plugin( $file ) : do_action( "activate_$file" );
		},
		'app_password'   => fn( $user ) => \WP_Application_Passwords::create_new_application_password( $user, array( 'name' => 'Robot' ) )[0],
		'manager'        => fn( $name, $password ) => wp_insert_user( array( 'user_login' => $name, 'user_pass' => $password, 'role' => 'shop_manager' ) ),
		'packer'         => function ( $name, $password ) {
			// With HPOS, WordPress asks about an order's placeholder post as it would about any post.
			remove_role( 'packer' );
			add_role( 'packer', 'Packer', array_fill_keys( array( 'read', 'edit_posts', 'edit_others_posts', 'edit_shop_orders', 'edit_others_shop_orders' ), true ) );
			return wp_insert_user( array( 'user_login' => $name, 'user_pass' => $password, 'role' => 'packer' ) );
		},
		'editor'         => fn( $name, $password ) => wp_insert_user( array( 'user_login' => $name, 'user_pass' => $password, 'role' => 'editor' ) ),
		'silence'        => function ( $seconds ) {
			$contact = json_decode( get_option( 'woo_sidecar_screens' ), true );
			$earlier = array( 'heard_at' => $contact['heard_at'] - $seconds, 'good_until' => $contact['good_until'] - $seconds );
			update_option( 'woo_sidecar_screens', wp_json_encode( $earlier + $contact ) );
		},
		'forget_screens' => fn() => delete_option( 'woo_sidecar_screens' ),
		'forget_cache'   => function ( $prefix ) {
			global $wpdb;
			$names = $wpdb->get_col( $wpdb->prepare( "SELECT option_name FROM $wpdb->options WHERE option_name LIKE %s", $wpdb->esc_like( "_transient_$prefix" ) . '%' ) );
			array_map( 'delete_option', $names );
		},
		'reduce_stock'   => fn() => wc_reduce_stock_levels( $id ),
		'option'         => fn( $name, $value ) => update_option( $name, $value ),
	);
	$on_order = array(
		'complete'       => fn( $order, $transaction_id = '' ) => $order->payment_complete( $transaction_id ),
		'status'         => fn( $order, $status, $note = '' ) => $order->update_status( $status, $note ),
		'transaction_id' => fn( $order, $transaction_id ) => $order->set_transaction_id( $transaction_id ),
		'touch'          => fn( $order ) => $order->set_date_modified( time() + 1 ),
		'forget'         => function ( $order, ...$keys ) {
			array_map( array( $order, 'delete_meta_data' ), $keys );
			$order->save();
		},
		'duplicate'      => function ( $order ) {
			$copy = new \WC_Order();
			$copy->set_props( wp_array_slice_assoc( $order->get_data(), array( 'status', 'total', 'order_key', 'date_paid', 'payment_method', 'transaction_id' ) ) );
			array_map( fn( $meta ) => $copy->add_meta_data( $meta->key, $meta->value ), $order->get_meta_data() );
			return $copy->save();
		},
		'save'           => fn( $order ) => $order->save(),
		'valid_statuses' => fn( $order ) => apply_filters( 'woocommerce_valid_order_statuses_for_payment_complete', array( 'pending' ), $order ),
	);
	$results  = array();
	foreach ( $request['steps'] as $arguments ) {
		$step      = array_shift( $arguments );
		$results[] = isset( $actions[ $step ] ) ? $actions[ $step ]( ...$arguments ) : $on_order[ $step ]( $order, ...$arguments );
	}
	return $results;
}

add_action( 'rest_api_init', function () {
	$permitted = array( 'permission_callback' => fn() => current_user_can( 'manage_woocommerce' ) );
	$effects   = fn( $request ) => array(
		'completions'      => count( recorded( $request['id'], 'completion' ) ),
		'emails'           => recorded( $request['id'], 'email' ),
		'stock_reductions' => max( array( 0, ...array_count_values( recorded( $request['id'], 'stock' ) ) ) ),
	);
	register_rest_route( 'wc/v3', '/sidecar-probe/(?P<id>\d+)', array(
		$permitted + array( 'methods' => 'GET', 'callback' => $effects ),
		$permitted + array( 'methods' => 'POST', 'callback' => __NAMESPACE__ . '\play' ),
	) );
} );
