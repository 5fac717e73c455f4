-- A rebuild writes no event. This tells servers that what they have summed up may have changed.
ALTER TABLE event_counter ADD COLUMN rebuilds BIGINT NOT NULL DEFAULT 0;
