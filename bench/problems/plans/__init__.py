"""Made-up kinds of plan with decided values. Each draws an example, and judges one without the product."""
