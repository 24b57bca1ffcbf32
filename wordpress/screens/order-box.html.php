<?php
/** The inside of the box. OrderBox::show gives it its variables. */

namespace WooSidecar\Screens;

defined( 'ABSPATH' ) || exit;

$say      = fn( $text, $class = '' ) => $text && printf( '<p class="%s">%s</p>', esc_attr( $class ), esc_html( $text ) );
$ago      = fn( $seconds ) => human_time_diff( 0, max( 1, $seconds ) ) . ' ago';
$cases    = $panel->cases ?? array();
$standing = array_filter( $cases, fn( $case ) => $case->buttons );
$follow   = $choice && $contact->fresh && $choice->age < 3 * MINUTE_IN_SECONDS;
?>
<div class="woo-sidecar-box" data-status="<?php echo esc_attr( $order->get_status( 'edit' ) ); ?>" <?php echo $follow ? 'data-follow' : ''; ?>>
	<p><?php echo $verdict->badge(); ?> <strong><?php echo esc_html( $verdict->current && $panel->headline !== $verdict->label ? $panel->headline : '' ); ?></strong></p>
	<?php
	$say( $refusal, 'woo-sidecar-alert is-refusal' );
	$say( $contact->doubt, 'woo-sidecar-alert' );
	if ( ! $panel ) {
		$say( 'woo-sidecar has said nothing about this order.' );
	} elseif ( $verdict->changed ) {
		$say( 'The order has changed since it was checked, so what follows may be out of date.', 'woo-sidecar-alert' );
	} elseif ( $verdict->current ) {
		array_map( $say, $panel->summary );
	}

	if ( $choice ) {
		$said = sprintf( '%s chose "%s" %s.', $choice->user, $choice->label, $ago( $choice->age ) );
		if ( ! $choice->answer ) {
			$say( "$said Waiting for woo-sidecar to fetch it.", 'woo-sidecar-choice' );
		} elseif ( ! $choice->answer->taken ) {
			$say( "$said {$choice->answer->text}", 'woo-sidecar-alert is-refusal' );
		} elseif ( $follow && in_array( $choice->case_id, array( 0, ...array_column( $standing, 'id' ) ), true ) ) {
			// Later, and once it has closed, the case itself says who chose what and how that ended.
			$say( "$said {$choice->answer->text}", 'woo-sidecar-choice' );
		}
	}
	?>

	<?php foreach ( $cases as $case ) : ?>
		<section class="woo-sidecar-case is-<?php echo esc_attr( $case->state ); ?>" data-case="<?php echo (int) $case->id; ?>" data-seal="<?php echo esc_attr( $case->seal ); ?>">
			<h3><?php echo esc_html( $case->title ); ?></h3>
			<p class="description"><?php echo link( $case->url, "Case $case->id" ) ?: 'Case ' . (int) $case->id; ?>, <?php echo esc_html( $case->state ); ?></p>
			<?php
			$say( $case->text );
			$say( $case->advice, 'woo-sidecar-advice' );
			array_map( fn( $step ) => $say( $step, 'description' ), $case->steps );
			$say( $case->waits_for, 'woo-sidecar-choice' );
			?>
			<?php if ( $case->buttons && $ready && ! $verdict->changed ) : ?>
				<label>Note <span class="description">(optional; it is kept with your choice, so leave out customer details)</span>
					<textarea rows="2" maxlength="500"><?php echo esc_textarea( $choice && $choice->case_id === $case->id && ! $choice->answer->taken ? $choice->note : '' ); ?></textarea>
				</label>
				<p class="woo-sidecar-buttons">
					<?php foreach ( $case->buttons as $button ) : ?>
						<button type="button" class="button <?php echo $button->settles ? 'button-primary' : ''; ?>" data-choice="<?php echo esc_attr( $button->choice ); ?>"><?php echo esc_html( $button->label ); ?></button>
					<?php endforeach; ?>
				</p>
				<?php $say( trim( implode( ' ', array_unique( array_column( $case->buttons, 'effect' ) ) ) ), 'description' ); ?>
			<?php elseif ( $case->buttons && ! $may ) : ?>
				<p class="description">A shop manager can settle this.</p>
			<?php endif; ?>
		</section>
	<?php endforeach; ?>

	<?php if ( $panel ) : ?>
		<table class="woo-sidecar-balance">
			<?php foreach ( $panel->balance as list( $what, $amount ) ) : ?>
				<tr><th scope="row"><?php echo esc_html( $what ); ?></th><td><?php echo esc_html( $amount ); ?></td></tr>
			<?php endforeach; ?>
		</table>
		<?php foreach ( $panel->payments as $payment ) : ?>
			<p><?php echo esc_html( $payment->text ); ?> <?php echo link( $payment->url, $payment->label ); ?></p>
		<?php endforeach; ?>
		<p class="description">Checked <?php echo esc_html( $ago( time() - $panel->checked_at ) ); ?>. <?php echo link( $panel->url, 'Timeline' ); ?></p>
	<?php endif; ?>
	<?php if ( $ready && ( ! $standing || $verdict->changed ) ) : ?>
		<p><button type="button" class="button" data-choice="recheck">Check now</button></p>
	<?php endif; ?>
</div>
