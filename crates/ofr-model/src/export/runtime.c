#include <math.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(_M_FP_FAST)
#error "Fast math loses missing values and reorders sums. Compile this file with -fno-fast-math, or /fp:precise."
#endif

/* This fails to compile where a double or a constant has only 32 bits, which would round the inputs away. */
typedef char ofr_double_must_have_64_bits[sizeof(double) == 8 && sizeof(1.0) == 8 ? 1 : -1];

/* Every function's name starts with that of ofr_predict, so -Dofr_predict=NAME renames them all. */
#define OFR_PASTE(name, suffix) name##suffix
#define OFR_JOIN(name, suffix) OFR_PASTE(name, suffix)
#define OFR_NAME(suffix) OFR_JOIN(ofr_predict, suffix)

/* A layer's units are summed this many at a time, in a loop that compilers turn into vector instructions. */
#define OFR_BLOCK 8

/* A numeric column gives its scaled value, a ramp between each two knots, and perhaps a flag for a missing value. */
struct ofr_number {
    double fill, log_floor, center, scale, softness; /* a log_floor or softness of 0 means none */
    long n_knots;
    const double *knots;
    int flags_missing;
};

/* A category gives an indicator for each frequent code, and its effect if the column has many codes. */
struct ofr_category {
    long n_indicated;
    const long *indicated;
    long n_effects;
    const float *effects, *unknown;
};

struct ofr_column {
    const struct ofr_number *number;
    const struct ofr_category *category;
};

/* For each block of units, `values` holds every input's weights and then the biases. */
struct ofr_layer {
    long n_inputs, n_blocks;
    const float *values;
};

struct ofr_network {
    long n_layers;
    const struct ofr_layer *layers;
    int is_silu;
};

/* A leaf has a `left` of 0 and gives its value. A split leads to node `left`, or above its value to the next one. */
struct ofr_node {
    unsigned feature;
    float value;
    unsigned left;
};

struct ofr_tree {
    const struct ofr_node *nodes;
};

struct ofr_forest {
    long n_trees;
    const struct ofr_tree *trees;
};

/* A linear term, and a bump around each centre by its distance from the projected features. */
struct ofr_radial {
    long n_features, n_axes, n_centres;
    const float *slopes, *projection, *places, *weights;
    double profile[4];
};

/* One kind of learner, and the way from its output to the target's units. */
struct ofr_member {
    const struct ofr_network *network;
    const struct ofr_forest *forest;
    const struct ofr_radial *radial;
    int is_log;
    double log_shift, center, spread, low, high, share;
};

/* Members that take the same features. */
struct ofr_branch {
    const struct ofr_column *columns;
    long n_members;
    const struct ofr_member *members;
};

struct ofr_ensemble {
    double offset;
    long n_branches;
    const struct ofr_branch *branches;
};

/* The members see an input only between low and high. Beyond, a prediction goes on straight and its spread widens. */
struct ofr_edge {
    long input;
    double low, high, slope_below, slope_above, widening;
};

/* The bounds lie so many spreads below and above the prediction. */
struct ofr_interval {
    struct ofr_ensemble spread;
    double growth_center, growth_slope, below, above, floor, ceiling;
};

/* The model of one target. */
struct ofr_response {
    struct ofr_ensemble mean;
    long n_edges;
    const struct ofr_edge *edges;
    double low, high;
    const struct ofr_interval *interval;
};

struct ofr_range {
    double low, high;
    int has_missing;
};

/* `answers` holds each target's prediction, lower bound and upper bound. */
struct ofr_test_row {
    const double *inputs, *answers;
    int is_outside;
};

/* MODEL */

#ifdef __cplusplus
extern "C" {
#endif
#if OFR_N_TARGETS == 1
double ofr_predict(const double *inputs);
#endif
void OFR_NAME(_all)(const double *inputs, double *predictions);
#if OFR_HAS_INTERVAL
int OFR_NAME(_interval)(const double *inputs, double *predictions, double *lower, double *upper);
#endif
int OFR_NAME(_test)(void);
#ifdef __cplusplus
}
#endif

/* Unscaled inputs make the sums cancel, so there each step must round once, as it does in ofr itself. */
#if defined(FP_FAST_FMAF)
#define OFR_MULTIPLY_ADD(a, b, sum) fmaf(a, b, sum)
#elif OFR_HAS_RAW_INPUTS
#define OFR_MULTIPLY_ADD(a, b, sum) ((float)((double)(a) * (double)(b) + (double)(sum)))
#else
#define OFR_MULTIPLY_ADD(a, b, sum) ((a) * (b) + (sum))
#endif

static double ofr_clamp(double x, double low, double high)
{
    return x > low ? (x < high ? x : high) : low;
}

/* By its bits, since some compilers can be told to assume that there is no NaN, and do not say so. */
static int ofr_is_missing(double value)
{
    union {
        double value;
        unsigned long long bits;
    } number;
    number.value = value;
    return (number.bits & 0x7fffffffffffffffULL) > 0x7ff0000000000000ULL;
}

/* This and the next return the end of the features that they wrote. */
static float *ofr_write_number(const struct ofr_number *column, double value, float *out)
{
    const double x = ofr_is_missing(value) ? column->fill : ofr_clamp(value, -OFR_LARGEST, OFR_LARGEST);
    const double bent = column->log_floor > 0 ? log(x > column->log_floor ? x : column->log_floor) : x;
    double z = ofr_clamp((bent - column->center) * column->scale, -OFR_LIMIT, OFR_LIMIT);
    if (column->softness > 0) {
        const double ratio = z / column->softness;
        z /= sqrt(1 + ratio * ratio);
    }
    *out++ = (float)z;
    for (long knot = 1; knot < column->n_knots; knot++) {
        const double from = column->knots[knot - 1], to = column->knots[knot];
        *out++ = x >= to ? 1.0f : x > from ? (float)((x - from) / (to - from)) : 0.0f;
    }
    if (column->flags_missing) {
        *out++ = ofr_is_missing(value) ? 1.0f : 0.0f;
    }
    return out;
}

static float *ofr_write_category(const struct ofr_category *column, double value, float *out)
{
    const int is_code = !ofr_is_missing(value) && value >= 0 && value < 2e9 && value <= (double)(long)value;
    const long code = is_code ? (long)value : -1;
    const long n_features = column->n_indicated + (column->n_effects > 0);
    int is_known = code >= 0 && code < column->n_effects;
    if (is_known) {
        out[column->n_indicated] = column->effects[code];
    }
    for (long at = 0; at < column->n_indicated; at++) {
        out[at] = column->indicated[at] == code ? 1.0f : 0.0f;
        is_known |= column->indicated[at] == code;
    }
    for (long at = 0; !is_known && at < n_features; at++) {
        out[at] = column->unknown[at];
    }
    return out + n_features;
}

static void ofr_run_layer(const struct ofr_layer *layer, const float *in, float *out)
{
    const float *values = layer->values;
    for (long block = 0; block < layer->n_blocks; block++, values += OFR_BLOCK, out += OFR_BLOCK) {
        float sums[OFR_BLOCK] = {0};
        for (long input = 0; input < layer->n_inputs; input++, values += OFR_BLOCK) {
            for (int unit = 0; unit < OFR_BLOCK; unit++) {
                sums[unit] = OFR_MULTIPLY_ADD(in[input], values[unit], sums[unit]);
            }
        }
        for (int unit = 0; unit < OFR_BLOCK; unit++) {
            sums[unit] += values[unit];
        }
        for (int unit = 0; unit < OFR_BLOCK; unit++) {
            out[unit] = sums[unit];
        }
    }
}

static float ofr_run_network(const struct ofr_network *network, const float *features)
{
    float buffers[2][OFR_MOST_UNITS] = {{0}};
    float *units = buffers[0];
    ofr_run_layer(network->layers, features, units);
    for (long layer = 1; layer < network->n_layers; layer++) {
        for (long unit = 0; unit < network->layers[layer].n_inputs; unit++) {
            const float x = units[unit] > -24.0f ? units[unit] : -24.0f;
            units[unit] = network->is_silu ? x / (1.0f + expf(-x)) : x > 0.0f ? x : 0.0f;
        }
        ofr_run_layer(network->layers + layer, units, buffers[layer % 2]);
        units = buffers[layer % 2];
    }
    return units[0];
}

static float ofr_run_forest(const struct ofr_forest *forest, const float *features)
{
    float sum = 0;
    for (long tree = 0; tree < forest->n_trees; tree++) {
        const struct ofr_node *nodes = forest->trees[tree].nodes, *node = nodes;
        while (node->left) {
            node = nodes + node->left + (features[node->feature] > node->value);
        }
        sum += node->value;
    }
    return sum;
}

static double ofr_dot(const float *a, const float *b, long count)
{
    double sum = 0;
    for (long at = 0; at < count; at++) {
        sum += (double)a[at] * (double)b[at];
    }
    return sum;
}

/* In double, since the bumps cancel. */
static float ofr_run_radial(const struct ofr_radial *radial, const float *features)
{
    const double *profile = radial->profile;
    const float *place = radial->places;
    double axes[OFR_MOST_AXES], sum = ofr_dot(radial->slopes, features, radial->n_features);
    for (long axis = 0; axis < radial->n_axes; axis++) {
        axes[axis] = ofr_dot(radial->projection + axis * radial->n_features, features, radial->n_features);
    }
    for (long centre = 0; centre < radial->n_centres; centre++) {
        double square = 0, r, bump;
        for (long axis = 0; axis < radial->n_axes; axis++) {
            const double gap = axes[axis] - (double)*place++;
            square += gap * gap;
        }
        r = fmin(sqrt(square), OFR_FARTHEST_CENTRE);
        bump = (profile[0] + r * (profile[1] + r * (profile[2] + r * profile[3]))) * exp(-r);
        sum += (double)radial->weights[centre] * bump;
    }
    return (float)sum;
}

static double ofr_run_member(const struct ofr_member *member, const float *features)
{
    const float output = member->network  ? ofr_run_network(member->network, features)
                         : member->forest ? ofr_run_forest(member->forest, features)
                                          : ofr_run_radial(member->radial, features);
    const double bent = (double)output * member->spread + member->center;
    return ofr_clamp(member->is_log ? exp(bent) - member->log_shift : bent, member->low, member->high);
}

/* An input as the members of `response` see it. */
static double ofr_held(const struct ofr_response *response, const double *inputs, long input)
{
    double value = inputs[input];
    for (long at = 0; at < response->n_edges; at++) {
        if (response->edges[at].input == input && !ofr_is_missing(value)) {
            value = ofr_clamp(value, response->edges[at].low, response->edges[at].high);
        }
    }
    return value;
}

static double ofr_run_ensemble(const struct ofr_ensemble *ensemble, const struct ofr_response *response,
                               const double *inputs)
{
    float features[OFR_MOST_FEATURES];
    double sum = ensemble->offset;
    for (long at = 0; at < ensemble->n_branches; at++) {
        const struct ofr_branch *branch = ensemble->branches + at;
        float *out = features;
        for (long input = 0; input < OFR_N_INPUTS; input++) {
            const struct ofr_column *column = branch->columns + input;
            const double value = ofr_held(response, inputs, input);
            out = column->number ? ofr_write_number(column->number, value, out)
                                 : ofr_write_category(column->category, value, out);
        }
        for (long member = 0; member < branch->n_members; member++) {
            sum += branch->members[member].share * ofr_run_member(branch->members + member, features);
        }
    }
    return sum;
}

/* How many of the edge's widths its input lies above it, or negative below it. */
static double ofr_beyond(const struct ofr_edge *edge, const double *inputs)
{
    const double value = ofr_is_missing(inputs[edge->input]) ? edge->low : inputs[edge->input];
    const double excess = value - ofr_clamp(value, edge->low, edge->high);
    return ofr_clamp(excess / (edge->high - edge->low), -OFR_FURTHEST, OFR_FURTHEST);
}

static double ofr_mean(const struct ofr_response *response, const double *inputs)
{
    double mean = ofr_run_ensemble(&response->mean, response, inputs);
    for (long at = 0; at < response->n_edges; at++) {
        const double beyond = ofr_beyond(response->edges + at, inputs);
        mean += beyond * (beyond < 0 ? response->edges[at].slope_below : response->edges[at].slope_above);
    }
    return ofr_clamp(mean, response->low, response->high);
}

#if OFR_N_TARGETS == 1
double ofr_predict(const double *inputs)
{
    return ofr_mean(ofr_responses, inputs);
}
#endif

void OFR_NAME(_all)(const double *inputs, double *predictions)
{
    for (long target = 0; target < OFR_N_TARGETS; target++) {
        predictions[target] = ofr_mean(ofr_responses + target, inputs);
    }
}

#if OFR_HAS_INTERVAL
static double ofr_spread(const struct ofr_response *response, const double *inputs, double prediction)
{
    const struct ofr_interval *interval = response->interval;
    const double growth = 1 + interval->growth_slope * (prediction - interval->growth_center);
    double spread = ofr_run_ensemble(&interval->spread, response, inputs) * fmax(growth, OFR_LEAST_GROWTH);
    for (long at = 0; at < response->n_edges; at++) {
        spread += response->edges[at].widening * fabs(ofr_beyond(response->edges + at, inputs));
    }
    return spread;
}

int OFR_NAME(_interval)(const double *inputs, double *predictions, double *lower, double *upper)
{
    int is_outside = 0;
    long n_missing = 0;
    OFR_NAME(_all)(inputs, predictions);
    for (long target = 0; target < OFR_N_TARGETS; target++) {
        const struct ofr_interval *interval = ofr_responses[target].interval;
        const double prediction = predictions[target], spread = ofr_spread(ofr_responses + target, inputs, prediction);
        lower[target] = fmax(prediction - interval->below * spread, fmin(interval->floor, prediction));
        upper[target] = fmin(prediction + interval->above * spread, fmax(interval->ceiling, prediction));
    }
    for (long input = 0; input < OFR_N_INPUTS; input++) {
        const struct ofr_range *range = ofr_ranges + input;
        const double value = inputs[input];
        is_outside |= ofr_is_missing(value) ? !range->has_missing : value < range->low || value > range->high;
        n_missing += ofr_is_missing(value) != 0;
    }
    return is_outside || 2 * n_missing > OFR_N_INPUTS;
}
#endif

int OFR_NAME(_test)(void)
{
    int n_wrong = 0;
    for (const struct ofr_test_row *row = ofr_test_rows; row < ofr_test_rows + OFR_N_TEST_ROWS; row++) {
        double outputs[OFR_HAS_INTERVAL ? 3 : 1][OFR_N_TARGETS];
#if OFR_HAS_INTERVAL
        n_wrong += OFR_NAME(_interval)(row->inputs, outputs[0], outputs[1], outputs[2]) != row->is_outside;
#else
        OFR_NAME(_all)(row->inputs, outputs[0]);
#endif
        for (long target = 0; target < OFR_N_TARGETS; target++) {
            for (int output = 0; output < (OFR_HAS_INTERVAL ? 3 : 1); output++) {
                const double error = fabs(outputs[output][target] - row->answers[3 * target + output]);
                n_wrong += ofr_is_missing(error) || error > ofr_tolerances[target];
            }
        }
    }
    return n_wrong;
}
