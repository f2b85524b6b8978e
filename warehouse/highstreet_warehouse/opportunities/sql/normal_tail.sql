-- The chance that a standard normal value is below z, by Abramowitz and Stegun's 26.2.16: off by under 0.00001.
CREATE MACRO normal_tail(z) AS
list_transform(
    [1 / (1 + 0.33267 * abs(z))],
    lambda t: (z > 0)::INTEGER + if(z > 0, -1, 1) * exp(-z * z / 2) / sqrt(2 * pi())
        * t * (0.4361836 + t * (-0.1201676 + t * 0.937298))
)[1]
