"""Every rule, and when the search uses it."""

from derive.rules.laws import algebra, blocks, calculus, matrices, moments, regression, sums, textbook

# These always help. They are used as soon as they apply, the first that does before the others.
AT_ONCE = (
    sums.entry,
    algebra.norm_squared,
    matrices.symmetric,
    matrices.transpose_symmetric,
    matrices.transpose_product,
    matrices.transpose_inverse,
    algebra.write_out_power,
    algebra.add_exponents,
    matrices.inverse_identity,
    matrices.inverse_twice,
    matrices.inverse_multiple,
    matrices.cancel_inverse,
    matrices.idempotent,
    algebra.count_ones,
    matrices.trace_constant,
    regression.delete_case,
    calculus.substitute,
    algebra.cancel,
    algebra.collect,
    algebra.drop_brackets,
    sums.sum_complete,
    sums.sum_constant,
    moments.error_mean,
    moments.response_mean,
    moments.error_variance,
    moments.response_variance,
    moments.new_error_independent,
    moments.constant_shift,
    moments.collect_random,
    moments.expectation_linear,
    moments.covariance_itself,
    moments.variance_entry,
    moments.variance_multiple,
    moments.covariance_multiple,
    moments.variance_linear,
    moments.covariance_linear,
    moments.second_moment,
    moments.error_quadratic_mean,
    moments.quadratic_mean,
    moments.error_quadratic_variance,
    moments.quadratic_variance,
    moments.quadratic_covariance,
    moments.normal_power,
    matrices.trace_linear,
    matrices.trace_identity,
    matrices.trace_transpose,
    matrices.trace_outer,
    *matrices.determinant_rules,
    blocks.transpose_blocks,
    blocks.multiply_blocks,
    blocks.add_blocks,
    blocks.determinant_two_by_two,
    blocks.inverse_two_by_two,
    matrices.rank_full,
    algebra.log_of_exp,
    calculus.gradient_linear,
    calculus.gradient_affine,
    calculus.gradient_quadratic,
    calculus.gradient_form,
    calculus.chain_rule,
)

# These may help. The search tries each, and keeps what brings the two sides closer.
WORTH_TRYING = (
    algebra.expand,
    algebra.expand_one,
    algebra.expand_pair,
    algebra.collect_coefficients,
    algebra.norm,
    algebra.log_of_product,
    matrices.transpose_sum,
    matrices.inverse_product,
    matrices.combine_inverses,
    matrices.complete_inverse,
    matrices.diagonals_commute,
    matrices.trace_cycle,
    moments.covariance_of_sum,
    moments.variance_of_sum,
    moments.covariance_swap,
    textbook.uncorrelated_responses,
    matrices.rank_idempotent,
    regression.sum_as_mean,
    sums.sum_as_matrix,
    sums.sum_split,
    regression.model_equation,
    regression.fit_plus_residual,
    regression.by_columns,
    regression.by_entries,
    algebra.expand_inside,
)

# These are tried when the claim has a matrix in blocks, or a determinant.
FOR_BLOCKS = (blocks.write_in_blocks, blocks.scale_blocks)

# Simplifying has no other side to meet, so it must also be able to put brackets back.
FOR_SIMPLIFYING = (algebra.expand_scalars, algebra.combine, algebra.factor)

# These are used where a catalogue entry names them.
ON_REQUEST = (
    matrices.transpose_each,
    matrices.transpose_scalar,
    matrices.scalar_as_trace,
    moments.variance_definition,
    regression.invert_two_by_two,
    regression.intercept,
    regression.first_column,
    textbook.length_as_sum,
    textbook.expand_last,
    textbook.fitted_from_residual,
    textbook.studentise,
)

RULES = {rule.name: rule for rule in (*AT_ONCE, *WORTH_TRYING, *FOR_BLOCKS, *FOR_SIMPLIFYING, *ON_REQUEST)}
