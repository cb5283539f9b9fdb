mock_provider "aws" {
  mock_data "aws_caller_identity" {
    defaults = { account_id = "123456789012" }
  }
  mock_resource "aws_sqs_queue" {
    defaults = { arn = "arn:aws:sqs:us-east-1:123456789012:queue" }
  }
}

run "name" {
  command = plan
  assert {
    condition     = output.bucket == "uploads-staging-123456789012"
    error_message = "The name lacks the account."
  }
}

run "bad_name" {
  command = plan
  variables {
    name = "Uploads"
  }
  expect_failures = [var.name]
}

run "production" {
  command = plan
  variables {
    environment = "production"
  }
  assert {
    condition     = aws_s3_bucket_versioning.this.versioning_configuration[0].status == "Enabled"
    error_message = "Production keeps no versions."
  }
}

run "create" {
  assert {
    condition     = aws_s3_bucket_public_access_block.this.bucket == aws_s3_bucket.this.id
    error_message = "The bucket may be public."
  }
}

run "expiry" {
  variables {
    expire_after_days = 30
  }
  assert {
    condition     = aws_s3_bucket_lifecycle_configuration.this[0].rule[0].expiration[0].days == 30
    error_message = "Files do not expire."
  }
}
