-- +goose NO TRANSACTION
-- +goose Up
-- What was deleted or moved without secure_delete has left copies.
INSERT INTO words (words) VALUES ('optimize');
VACUUM;
