-- Lists of reviews come in this order.
CREATE INDEX reviews_by_activity ON reviews (project_id, active_at, id);
