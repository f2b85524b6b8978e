-- One number for a signature on a page type, which is quicker to join on than the two.
CREATE MACRO signature_key(page_type, signature) AS
xor(signature, (md5_number_lower(page_type) >> 1)::BIGINT)
