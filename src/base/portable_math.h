/*
 * Elementary functions that give the same bits on every machine, for whatever reaches a model.
 * C libraries differ in the last bit, by version and even by processor. These use only operations
 * that IEEE 754 defines exactly. All but atan2 are within 0.6 of a unit in the last place, so a
 * result that a double can hold is exact. Special values are treated as <math.h> does, but errno is
 * not set.
 */
#ifndef MOTE_BASE_PORTABLE_MATH_H
#define MOTE_BASE_PORTABLE_MATH_H

double portable_exp(double x);
double portable_expm1(double x);
double portable_pow(double x, double y);
double portable_tanh(double x);

double portable_log(double x);
double portable_log1p(double x);
double portable_log2(double x);
double portable_log10(double x);

/* Beyond 1e9 radians these repeat, but lose accuracy. */
double portable_sin(double x);
double portable_cos(double x);
double portable_tan(double x);

/* Within 2 units. */
double portable_atan2(double y, double x);
double portable_hypot(double x, double y);

/* Several times as quick. */
float portable_expf(float x);
float portable_logf(float x);
float portable_powf(float x, float y);

#endif
