//===- boost_math.h - Boost.Math's functions, with ranges -------*- C++ -*-===//
//
// The includer defines `COMPARE(name, low, high, expression of x)`.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_BENCH_BOOST_MATH_H
#define GPU_REWRITE_BENCH_BOOST_MATH_H

#include <boost/math/distributions.hpp>
#include <boost/math/special_functions.hpp>

/// The tests run these, which compile quickly.
inline void compareShortFunctions() {
  namespace m = boost::math;
  COMPARE("erf", -3, 3, m::erf(x));
  COMPARE("erfc", -3, 5, m::erfc(x));
  COMPARE("erf_inv", -0.99, 0.99, m::erf_inv(x));
  COMPARE("tgamma", 0.1, 10, m::tgamma(x));
  COMPARE("lgamma", 0.1, 30, m::lgamma(x));
  COMPARE("digamma", 0.1, 20, m::digamma(x));
  COMPARE("expint", 0.1, 10, m::expint(x));
  COMPARE("cyl_bessel_i", 0.1, 10, m::cyl_bessel_i(0, x));
  COMPARE("ellint_1", 0, 0.95, m::ellint_1(x));
  COMPARE("legendre_p", -1, 1, m::legendre_p(5, x));
  COMPARE("lambert_w0", 0, 20, m::lambert_w0(x));
  COMPARE("normal:pdf", -4, 4, pdf(m::normal(0.5, 1.2), x));
  COMPARE("normal:cdf", -4, 4, cdf(m::normal(0.5, 1.2), x));
  COMPARE("normal:quantile", 0.01, 0.99, quantile(m::normal(0.5, 1.2), x));
  COMPARE("lognormal:pdf", 0.1, 6, pdf(m::lognormal(0.2, 0.8), x));
  COMPARE("weibull:cdf", 0.1, 5, cdf(m::weibull(1.7, 2), x));
  COMPARE("cauchy:quantile", 0.05, 0.95, quantile(m::cauchy(0, 1), x));
}

#ifndef ONLY_SHORT_FUNCTIONS
inline void compareLongFunctions() {
  namespace m = boost::math;
  COMPARE("trigamma", 0.1, 20, m::trigamma(x));
  COMPARE("gamma_p", 0.1, 10, m::gamma_p(2.5, x));
  COMPARE("gamma_p_inv", 0.01, 0.99, m::gamma_p_inv(2.5, x));
  COMPARE("beta", 0.2, 8, m::beta(x, 1.5));
  COMPARE("ibeta", 0.01, 0.99, m::ibeta(2.5, 3.5, x));
  COMPARE("zeta", 1.2, 12, m::zeta(x));
  COMPARE("cyl_bessel_j", 0.1, 20, m::cyl_bessel_j(1, x));
  COMPARE("cyl_neumann", 0.5, 20, m::cyl_neumann(0, x));
  COMPARE("cyl_bessel_k", 0.1, 10, m::cyl_bessel_k(1.5, x));
  COMPARE("airy_ai", -4, 3, m::airy_ai(x));
  COMPARE("ellint_2", 0, 0.95, m::ellint_2(x));
  COMPARE("jacobi_sn", 0, 3, m::jacobi_sn(0.6, x));
  COMPARE("hermite", -2, 2, m::hermite(4, x));
  COMPARE("laguerre", 0, 5, m::laguerre(4, x));
  COMPARE("owens_t", 0, 3, m::owens_t(x, 0.7));
  COMPARE("sinc_pi", -8, 8, m::sinc_pi(x));
  COMPARE("cbrt", -8, 8, m::cbrt(x));
  COMPARE("students_t:cdf", -4, 4, cdf(m::students_t(7), x));
  COMPARE("students_t:quantile", 0.02, 0.98, quantile(m::students_t(7), x));
  COMPARE("chi_squared:cdf", 0.1, 15, cdf(m::chi_squared(5), x));
  COMPARE("gamma:pdf", 0.1, 12, pdf(m::gamma_distribution<>(2.5, 1.5), x));
  COMPARE("poisson:pdf", 0.5, 12, pdf(m::poisson(x), 4));
  COMPARE("binomial:cdf", 0.05, 0.95, cdf(m::binomial(20, x), 8));
}
#endif

#endif // GPU_REWRITE_BENCH_BOOST_MATH_H
