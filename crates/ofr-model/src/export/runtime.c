#include <math.h>

double ofr_predict(const double *inputs);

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
    int is_silu, is_log;
    double log_shift, center, spread, low, high, share;
};

/* Networks that take the same features. */
struct ofr_branch {
    const struct ofr_column *columns;
    long n_networks;
    const struct ofr_network *networks;
};

/* MODEL */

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

/* This and the next return the end of the features that they wrote. */
static float *ofr_write_number(const struct ofr_number *column, double value, float *out)
{
    const double x = isnan(value) ? column->fill : ofr_clamp(value, -OFR_LARGEST, OFR_LARGEST);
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
        *out++ = isnan(value) ? 1.0f : 0.0f;
    }
    return out;
}

static float *ofr_write_category(const struct ofr_category *column, double value, float *out)
{
    const long code = value >= 0 && value < 2e9 && value <= (double)(long)value ? (long)value : -1;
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

static double ofr_run_network(const struct ofr_network *network, const float *features)
{
    float buffers[2][OFR_MOST_UNITS] = {{0}};
    float *units = buffers[0];
    double bent;
    ofr_run_layer(network->layers, features, units);
    for (long layer = 1; layer < network->n_layers; layer++) {
        for (long unit = 0; unit < network->layers[layer].n_inputs; unit++) {
            const float x = units[unit] > -24.0f ? units[unit] : -24.0f;
            units[unit] = network->is_silu ? x / (1.0f + expf(-x)) : x > 0.0f ? x : 0.0f;
        }
        ofr_run_layer(network->layers + layer, units, buffers[layer % 2]);
        units = buffers[layer % 2];
    }
    bent = (double)units[0] * network->spread + network->center;
    return ofr_clamp(network->is_log ? exp(bent) - network->log_shift : bent, network->low, network->high);
}

double ofr_predict(const double *inputs)
{
    float features[OFR_MOST_FEATURES];
    double prediction = OFR_OFFSET;
    for (const struct ofr_branch *branch = ofr_branches; branch < ofr_branches + OFR_N_BRANCHES; branch++) {
        float *out = features;
        for (long input = 0; input < OFR_N_INPUTS; input++) {
            const struct ofr_column *column = branch->columns + input;
            out = column->number ? ofr_write_number(column->number, inputs[input], out)
                                 : ofr_write_category(column->category, inputs[input], out);
        }
        for (long network = 0; network < branch->n_networks; network++) {
            prediction += branch->networks[network].share * ofr_run_network(branch->networks + network, features);
        }
    }
    return prediction;
}
