mock_provider "aws" {
  mock_data "aws_caller_identity" {
    defaults = { account_id = "123456789012" }
  }
  mock_resource "aws_sqs_queue" {
    defaults = { arn = "arn:aws:sqs:us-east-1:123456789012:queue" }
  }
}

run "default_timeout" {
  command = plan
  assert {
    condition     = aws_sqs_queue.work["images"].visibility_timeout_seconds == 60
    error_message = "The timeout is not a minute."
  }
}

run "bad_timeout" {
  command = plan
  variables {
    queues = { videos = { timeout = 50000 } }
  }
  expect_failures = [var.queues]
}

run "alarm" {
  command = plan
  variables {
    environment = "production"
  }
  assert {
    condition     = length(aws_cloudwatch_metric_alarm.failed) == 1
    error_message = "Production has no alarm."
  }
}

run "create" {
  assert {
    condition     = jsondecode(aws_sqs_queue.work["images"].redrive_policy).deadLetterTargetArn == aws_sqs_queue.failed.arn
    error_message = "Failed files are lost."
  }
}

run "another_queue" {
  variables {
    queues = { images = {}, videos = { timeout = 900, suffix = ".mp4" } }
  }
  assert {
    condition     = keys(output.queue_urls) == ["images", "videos"] && length(aws_s3_bucket_notification.this.queue) == 2
    error_message = "A queue hears of no files."
  }
}
