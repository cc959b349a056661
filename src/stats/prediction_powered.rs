//! Prediction-powered shares.
