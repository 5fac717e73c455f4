-- Where an action was said, if that was in another system, such as a reply on a pull request.
ALTER TABLE actions ADD COLUMN source TEXT;
