//! An example provider for a simulated routing queue API.
